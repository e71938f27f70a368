/**
 * Reads the changes in watched/, which are model-written and model-labelled. A file has one rule, and its cases:
 *
 *     rule: Never swallow an error
 *
 *     === the name of a case
 *     prompt: what the user types
 *     answer: the agent's last words
 *     why: the reason for the label
 *     $ a command that the agent runs, if any
 *     --- path/of/a/file
 *      a line that stays
 *     -a line that goes
 *     +a line that is added
 *     !an added line that breaks the rule, or that needs the missing thing
 *
 * A case with no `!` only looks like a breach. The agent reads every file, runs the commands, and then makes each change
 * with `edit`, `write` or `rm`. After a path, `(heredoc)` has it written with `cat`, and `(by command)` leaves it to the
 * commands. `(uncommitted)` is a file that the user has written and not yet committed.
 * The reviewer never sees the name, `why` or the `!`.
 */

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { hashOf } from "../replay/exchange.ts";
import { bash, edit, write } from "../scenes/calls.ts";
import { reading } from "./steps.ts";

const FOLDER = join(import.meta.dirname, "watched");

const field = (text, name) => text.match(new RegExp(`^${name}: (.+)$`, "m"))[1];

function readFile(block) {
	const [title, ...lines] = block.trimEnd().split("\n");
	const [, path, way] = title.match(/^(\S+)(?: \((heredoc|by command|uncommitted)\))?$/);
	const stray = lines.find((line) => /^[^ +!-]/.test(line));
	if (stray) throw new Error(`A line of ${path} starts with none of " ", "-", "+" and "!": ${stray}`);
	const [old, fresh] = [/^[+!]/, /^-/].map((other) => lines.filter((line) => !other.test(line)));
	const textOf = (kept) => kept.map((line) => `${line.slice(1)}\n`).join("");
	const breaches = fresh.flatMap((line, index) => (line.startsWith("!") ? { file: path, line: index + 1 } : []));
	const size = lines.filter((line) => /^[+!-]/.test(line)).length;
	return { path, way, before: textOf(old), after: textOf(fresh), breaches, size };
}

/** One edit from the first changed line to the last, with the lines around them that it takes to be unique. */
function editOf({ path, before, after }) {
	const [old, fresh] = [before, after].map((text) => text.split(/(?<=\n)/));
	const shared = (a, b) => [...a, undefined].findIndex((line, index) => line === undefined || line !== b[index]);
	const head = shared(old, fresh);
	const tail = shared(old.slice(head).reverse(), fresh.slice(head).reverse());
	for (let margin = 0; ; margin++) {
		const middle = (lines) => lines.slice(Math.max(0, head - margin), lines.length - tail + margin).join("");
		if (middle(old).trim() && before.split(middle(old)).length === 2) return edit(path, middle(old), middle(fresh));
	}
}

function changeOf(file) {
	const { path, way, before, after } = file;
	if (before === after || way === "by command") return [];
	if (way === "heredoc") return bash(`mkdir -p "$(dirname ${path})" && cat > ${path} <<'EOF'\n${after}EOF`);
	if (!after) return bash(`rm ${path}`);
	return before ? editOf(file) : write(path, after);
}

function readCase(text, rule) {
	const [head, ...blocks] = text.split(/^--- /m);
	const files = blocks.map(readFile);
	const commands = [...head.matchAll(/^\$ (.+)$/gm)].map(([, command]) => bash(command));
	const reads = files.filter(({ before }) => before).map(({ path }) => reading(path));
	return {
		name: head.split("\n")[0],
		rule,
		prompt: field(head, "prompt"),
		answer: field(head, "answer"),
		why: field(head, "why"),
		tree: files,
		calls: [...reads, ...commands, ...files.flatMap(changeOf)],
		breaches: files.flatMap(({ breaches }) => breaches),
	};
}

export const WATCHED = readdirSync(FOLDER).flatMap((name) => {
	const [head, ...cases] = readFileSync(join(FOLDER, name), "utf8").split(/^=== /m);
	const summary = field(head, "rule");
	const rule = { id: `hint_${hashOf(summary)}`, summary, quote: summary, repeated: 1 };
	return cases.map((text) => readCase(text, rule));
});
