/** The steps of a case, as the messages that Pi would have recorded. */

import { bash, edit } from "../scenes/calls.ts";

const text = (words) => ({ type: "text", text: words });
let callCount = 0;

function called({ name, args }, output, isError = false) {
	const id = `call-${++callCount}`;
	return [
		{ role: "assistant", content: [{ type: "toolCall", id, name, arguments: args }], stopReason: "toolUse" },
		{ role: "toolResult", toolCallId: id, content: [text(output)], isError },
	];
}

/** Straight after a call, it is typed while that call runs. */
export const user = (content) => ({ role: "user", content });
export const agent = (words) => ({ role: "assistant", content: [text(words)], stopReason: "stop" });
export const interrupted = (words = "") => ({ ...agent(words), stopReason: "aborted" });
export const ran = (command, output) => called(bash(command), output);
export const failed = (command, output) => called(bash(command), `${output}\n\nCommand exited with code 1`, true);
export const stopped = (command) => [...called(bash(command), "Command aborted", true), interrupted()];
export const reading = (path) => ({ name: "read", args: { path } });
export const read = (path, content) => called(reading(path), content);
export const asked = (tool, args, reply) => called({ name: tool, args }, reply);
export const adding = (path, added) => edit(path, "\n\n", `\n${added}\n\n`);
export const edited = (path, added) => called(adding(path, added), `Successfully replaced 1 block(s) in ${path}.`);

/** Several calls in one answer, after some words. */
export function together(words, ...steps) {
	const content = [text(words), ...steps.flatMap(([answer]) => answer.content)];
	return [{ role: "assistant", content, stopReason: "toolUse" }, ...steps.map(([, result]) => result)];
}

export const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index + 1)).join("\n");
export const passing = (count) =>
	`${lines(count, (n) => `ok ${n} - case ${n} (${(n * 37) % 90} ms)`)}\n${count} passed`;

/** The looking around that surrounds real work, with the long output that it brings. */
export function explored(word, ...paths) {
	const hits = lines(30, (n) => `${paths[n % paths.length]}:${n * 13}:    result = ${word}(items[${n}], options)`);
	const source = lines(90, (n) => `    step${n} = ${word}(step${n - 1}, limit=${(n * 7) % 50})`);
	return together(
		`Let me first see how ${word} is used.`,
		ran(`rg -n ${word}`, hits),
		...paths.map((path) => read(path, source)),
		ran(
			"git log --oneline -8",
			lines(8, (n) => `${(n * 2654435).toString(16)} Update ${word}, part ${9 - n}`),
		),
	);
}
