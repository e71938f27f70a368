/**
 * When two extensions register one command, Pi calls them `/hindsight:1` and `/hindsight:2`, and the plain name does
 * nothing. Our messages are written with the plain names, and get Pi's as they leave.
 */

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

/** Each command's description, by which it is found among Pi's. */
export const COMMANDS = {
	hindsight: "See and steer what Pi has learned",
	forget: "Make Pi forget a lesson, by id, row number or words",
};

/** A command, and not a part of a path. */
const MENTION = /(?<![\w./~-])\/(hindsight|forget)(?![\w/-]|[.:]\w)/g;
const CONTEXT = 20;

/** Whether the mention at `at` stands among the same words in one of the user's lines, which may have been cut short. */
function isQuoted(text: string, at: number, lines: string[]): boolean {
	const [onward = ""] = text.slice(at, at + CONTEXT).split("…");
	return lines.some((line) =>
		[...line.matchAll(MENTION)].some(({ index }) => {
			const [before, after] = [line.slice(Math.max(0, index - CONTEXT), index), line.slice(index)];
			return text.endsWith(before, at) && (after.startsWith(onward) || onward.startsWith(after));
		}),
	);
}

/** `usersTexts` are those that the message may quote. They stay as they are. */
export function nameCommands(text: string, pi: ExtensionAPI, usersTexts: () => string[]): string {
	let lines: string[] | undefined;
	return text.replace(MENTION, (mention, usual: keyof typeof COMMANDS, at: number) => {
		const name = pi.getCommands().find(({ description }) => description === COMMANDS[usual])?.name ?? usual;
		if (name === usual) return mention;
		lines ??= usersTexts().flatMap((own) => own.split("\n").map((line) => line.trim()));
		return isQuoted(text, at, lines) ? mention : `/${name}`;
	});
}
