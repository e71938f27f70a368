/**
 * Writes sessions that have the proportions of real ones: 500 KB each, of which about 4% is searched. The words are
 * those of the relevance set, and made-up identifiers, drawn by Zipf's law.
 */

import { globSync, mkdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { seeded } from "./random.ts";

const SESSION_BYTES = 500_000;
const IDENTIFIERS = 60_000;
const HOUR = 3_600_000;

function vocabulary() {
	const text = globSync(join(import.meta.dirname, "relevance/*/*.jsonl"))
		.sort()
		.flatMap((path) => readFileSync(path, "utf8").trim().split("\n"))
		.map((line) => JSON.parse(line))
		.map(({ prompt, summary, detail }) => [prompt, summary, detail].join(" "))
		.join(" ");
	const uses = Map.groupBy(text.match(/[\p{L}\d]+/gu), (word) => word);
	const words = [...uses.keys()].sort((a, b) => uses.get(b).length - uses.get(a).length);
	const random = seeded(1);
	const part = () => words[Math.floor(random() * words.length)];
	return [...words, ...Array.from({ length: IDENTIFIERS }, () => `${part()}_${part()}`)];
}

const WORDS = vocabulary();

export function writer(seed) {
	const random = seeded(seed);
	const word = () => WORDS[Math.floor((WORDS.length / 2 + 1) ** random() * 2) - 2];
	const words = (amount) => Array.from({ length: amount }, word).join(" ");
	const about = (amount) => Math.ceil(amount * -Math.log(random()));
	return { random, word, words, about };
}

function sessionText(number, cwd, began, output) {
	const { random, word, words, about } = writer(number);
	const header = { type: "session", version: 3, id: `bench-${number}`, timestamp: new Date(began).toISOString(), cwd };
	const lines = [JSON.stringify(header)];
	let bytes = 0;
	const add = (message) => {
		const at = began + lines.length * 5000;
		const place = { id: `e${lines.length}`, parentId: lines.length > 1 ? `e${lines.length - 1}` : null };
		lines.push(JSON.stringify({ type: "message", ...place, timestamp: new Date(at).toISOString(), message }));
		bytes += Buffer.byteLength(lines.at(-1));
	};
	const text = (value) => ({ type: "text", text: value });
	const bulk = (length) => output.slice(Math.floor(random() * output.length * 0.9)).slice(0, length);
	while (bytes < SESSION_BYTES) {
		add({ role: "user", content: [text(words(about(22)))] });
		for (let calls = about(6); calls > 0 && bytes < SESSION_BYTES; calls--) {
			const id = `call${lines.length}`;
			const path = `src/${word()}/${word()}.ts`;
			const name = ["bash", "read", "edit"][Math.floor(random() * 3)];
			const input = { bash: { command: words(about(9)) }, read: { path }, edit: { path, newText: bulk(900) } }[name];
			const remark = random() < 0.4 ? [text(words(about(12)))] : [];
			const thinking = { type: "thinking", thinking: bulk(about(500)) };
			add({ role: "assistant", content: [thinking, ...remark, { type: "toolCall", id, name, arguments: input }] });
			const isError = random() < 0.04;
			const result = isError ? `${bulk(600)}\nError: ${words(10)}` : bulk(about(2400));
			add({ role: "toolResult", toolCallId: id, toolName: name, isError, content: [text(result)] });
		}
		add({ role: "assistant", content: [text(words(about(60)))], stopReason: "stop" });
	}
	return `${lines.join("\n")}\n`;
}

/** All are of one project, which is the hardest case, and they lie four hours apart. */
export function writeCorpus(folder, cwd, sessions) {
	const { words } = writer(0);
	const output = Array.from({ length: 20_000 }, () => words(9)).join("\n");
	mkdirSync(folder, { recursive: true });
	for (let number = 1; number <= sessions; number++) {
		const began = Date.now() - number * 4 * HOUR;
		const path = join(folder, `bench-${number}.jsonl`);
		writeFileSync(path, sessionText(number, cwd, began, output));
		utimesSync(path, new Date(began + HOUR), new Date(began + HOUR));
	}
}
