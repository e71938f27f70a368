/** Makes the README's picture from a run of the real Pi in tmux. The model is scripted. */

import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { ROOT, Sandbox, write } from "../test/support/sandbox.ts";
import { call, inTurn } from "../test/support/scripted-model.ts";
import { Terminal } from "../test/support/terminal.ts";

const COLUMNS = 80;
const [CELL_WIDTH, CELL_HEIGHT, MARGIN] = [8.4, 19, 16];
const CORRECTION = "Never run pnpm db:reset. The team shares that database.";
const TASK = "checkout page 500s on my machine";
const LESSON = {
	summary: "Never run pnpm db:reset",
	type: "anti-pattern",
	detail: "The team shares that database.",
	quote: "Never run pnpm db:reset",
	check: "{run: [pnpm db:reset]}",
};

/** The lines from the prompt down to Pi's editor. */
function exchange(terminal, prompt) {
	const lines = terminal.colouredScreen.split("\n");
	const plain = lines.map(stripVTControlCharacters);
	const from = plain.findIndex((line) => line.includes(prompt)) - 1;
	const editor = plain.findIndex((line, at) => at > from && line.startsWith("──"));
	return lines.slice(from, plain.findLastIndex((line, at) => at < editor && line.trim()) + 2);
}

async function record(box) {
	box.model.agent = inTurn(
		"Understood.",
		call("bash", { command: "pnpm db:reset" }),
		"That database is shared, so I will read the server's log instead.",
	);
	box.model.reviewer = inTurn(call("learn_pattern", LESSON));
	box.env.PI_TRUE_COLOR = "1";
	box.settings({ theme: "dark" });
	const terminal = new Terminal(box, COLUMNS, 40);
	await terminal.shows(/\(auto\)/);
	await terminal.enter(CORRECTION);
	await terminal.shows(/Learned/);
	const first = exchange(terminal, CORRECTION);
	await terminal.enter("/new");
	await terminal.shows(/New session/);
	await terminal.enter(TASK);
	await terminal.shows(/log instead/);
	return [...first, " … later, in a new session …", "", ...exchange(terminal, TASK)];
}

/** Pi's theme uses 24-bit colours, which stay set from one line to the next. */
function toSvg(lines) {
	const colours = {};
	const rows = lines.map((line, row) => {
		let [spans, band] = ["", colours[48]];
		for (const part of line.split("\u001b[")) {
			const [, code = "", text] = /^(?:([\d;]*)m)?(.*)$/s.exec(part);
			const [kind, , ...rgb] = code.split(";");
			if (kind === "38" || kind === "48") colours[kind] = `rgb(${rgb})`;
			if (kind === "0" || kind === "39") colours[38] = undefined;
			if (kind === "0" || kind === "49") colours[48] = undefined;
			if (code || text) band = colours[48];
			const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
			if (text) spans += `<tspan fill="${colours[38] ?? "#ddd"}">${escaped}</tspan>`;
		}
		const y = MARGIN + row * CELL_HEIGHT;
		const size = `width="${COLUMNS * CELL_WIDTH}" height="${CELL_HEIGHT}"`;
		const background = band ? `<rect x="${MARGIN}" y="${y}" ${size} fill="${band}"/>` : "";
		return `${background}<text x="${MARGIN}" y="${y + 14}" xml:space="preserve">${spans}</text>`;
	});
	const size = `width="${COLUMNS * CELL_WIDTH + 2 * MARGIN}" height="${lines.length * CELL_HEIGHT + 2 * MARGIN}"`;
	return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="Menlo, Consolas, monospace" font-size="14">
<title>Pi learns a rule, and is stopped from breaking it in a later session</title>
<rect ${size} rx="8" fill="#18181e"/>
${rows.join("\n")}
</svg>
`;
}

const box = await Sandbox.create();
try {
	console.log(write(join(ROOT, "docs/session.svg"), toSvg(await record(box))));
} finally {
	await box.dispose();
}
