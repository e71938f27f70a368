import { Evaluator } from "../../src/checks/evaluator.ts";
import { toCheck } from "../../src/store/check.ts";

export const ruleOf = (check, root, rest = {}) => ({ id: "rule", summary: "", check: toCheck(check), root, ...rest });

/** Whether the check holds the action at the start of a session, in whatever folder it acts. */
export function holds(check, action, root) {
	return new Evaluator(root).holds([ruleOf(check, root, { everywhere: true })], action).length > 0;
}

/**
 * A session's steps from a short script. A string is a command that succeeds, `{ prompt }` starts a run, `{ steer }`
 * comes in the middle of one, and any other object is a call, perhaps with `failed` and `output`.
 */
export function stepsFrom(events) {
	return events.flatMap((event, at) => {
		if (event.steer) return { role: "user", text: event.steer, at };
		if (event.prompt) return ["assistant", "user"].map((role) => ({ role, text: event.prompt, at }));
		const {
			name,
			input,
			failed,
			output = "done",
		} = typeof event === "string" ? { name: "bash", input: { command: event } } : event;
		const callId = `call-${at}`;
		return [
			{ role: "call", text: "", call: { name, input }, callId, at },
			{ role: failed ? "error" : "result", text: output, callId, at },
		];
	});
}
