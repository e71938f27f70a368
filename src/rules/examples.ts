/** Tries a check on two short sessions that a model made up: one that breaks its rule, and one that keeps it. */

import { previewCheck } from "../checks/preview.ts";
import type { Check } from "../store/check.ts";
import type { Call, Step } from "../transcript/turns.ts";

const STEP = /^(?:user: *(?<typed>.*)|read +(?<read>\S+)|(?:edit|write) +(?<path>[^:\n]+)(?:: ?(?<added>.*))?)$/s;
const FORM = "A step is a shell command, `edit <path>: <added text>`, `read <path>` or `user: <words>`.";

/** `content` is what a file gains where the step does not say. A check on edits takes a single word for a path. */
export function exampleSteps(example: string[], check: Check, content: string): Step[] {
	return example.flatMap((text, at): Step[] => {
		const isPath = check.edit && /^\S*[./]\S*$/.test(text) && at === 0;
		const { typed, read, path = isPath ? text : "", added = content } = STEP.exec(text)?.groups ?? {};
		if (typed !== undefined) return [{ role: "user", text: typed, at }];
		let call: Call = { name: "bash", input: { command: text } };
		if (read) call = { name: "read", input: { path: read } };
		if (path) call = { name: "write", input: { path, content: added } };
		const callId = `call-${at}`;
		return [
			{ role: "call", text, call, callId, at },
			{ role: "result", text: "", callId, at },
		];
	});
}

/** Whether the check would hold a call of the example, or remind the agent at its end. */
function objectsTo(example: string[], check: Check, root: string, content: string = ""): boolean {
	const steps = exampleSteps(example, check, content);
	const { calls, held, remindedRuns } = previewCheck({ check, root }, [{ steps, cwd: root }]);
	// A made-up file does not exist, and so would have nothing to read.
	const skipsReading = check.reads && !steps.some(({ call }) => call?.name === "read");
	return held.length + remindedRuns > 0 || Boolean(skipsReading && calls.some(({ matched }) => matched.length > 0));
}

/** Throws, in words that let the model mend it, unless the check tells the two examples apart. */
export function tryOnExamples(check: Check, mistake: string[], fix: string[], root: string): void {
	if (!objectsTo(mistake, check, root, check.adds?.join("\n")))
		throw new Error(`The check lets its mistake pass. Widen the check, or mend the example. ${FORM}`);
	if (objectsTo(fix, check, root))
		throw new Error(`The check objects to its fix too. Narrow the check, or add the step that the fix lacks. ${FORM}`);
}
