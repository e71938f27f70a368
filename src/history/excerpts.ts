/** Cuts what was found down to the lines that answer: the question with its answer, or the error with what fixed it. */

import { indentContinuation, joinLines, oneLine, present, sum, takeWithin } from "../base/strings.ts";
import { localTime } from "../base/time.ts";
import { termsOfToken, tokens } from "../text/terms.ts";
import { type Found, type Hit, referenceTo } from "./finder.ts";
import type { Line } from "./passages.ts";

const FIX_LINES = 3;
/** How far after an error its fix is looked for. */
const FIX_REACH = 30;
/** The line that was found gets this many shares of the room, and each other line one. */
const FOCUS_SHARES = 2;
const LEAST_ROOM = 80;
/** What a line's label and a gap after it can take. */
const LABEL_ROOM = 16;
const NEIGHBOUR_ROOM = 450;
const LOOKS_ONLY = /^(?:read|ls|grep|find) |^bash (?:cat|ls|grep|rg|find|head|tail|sed -n) /;

export interface Excerpt {
	reference: string;
	at: number;
	session: string;
	file: string;
	cwd: string;
	abandoned: boolean;
	/** `follows` is false where lines were left out before this one. */
	lines: (Line & { follows: boolean })[];
	/** The references at which to read on. */
	earlier?: string;
	later?: string;
}

/** Where the text has the terms, as ranges of characters. */
export function matchesIn(text: string, terms: ReadonlySet<string>): { start: number; end: number; term: string }[] {
	let from = 0;
	return (terms.size > 0 ? tokens(text) : []).flatMap((token) => {
		const start = text.indexOf(token, from);
		if (start === -1) return [];
		from = start + token.length;
		return termsOfToken(token)
			.filter((term) => terms.has(term))
			.map((term) => {
				// A Chinese or Japanese token is a whole clause, of which only the term itself matches.
				const inner = /^[\u3040-\ud7af]/.test(term) ? token.indexOf(term) : -1;
				return inner === -1
					? { start, end: from, term }
					: { start: start + inner, end: start + inner + term.length, term };
			});
	});
}

/** The stretch of the text that has most of the terms. It is word for word, with `…` where it was cut. */
export function stretchOf(text: string, terms: ReadonlySet<string>, room: number): string {
	if (text.length <= room) return text;
	const matches = matchesIn(text, terms);
	const lead = Math.floor(room / 5);
	const termsFrom = (start: number): number =>
		new Set(matches.filter((match) => match.start >= start && match.end <= start + room - 2).map(({ term }) => term))
			.size;
	const starts = [
		0,
		...matches.slice(0, 200).map(({ start }) => Math.min(Math.max(start - lead, 0), text.length - room + 2)),
	];
	const best = starts.reduce((kept, start) => (termsFrom(start) > termsFrom(kept) ? start : kept));
	const start = best === 0 ? 0 : best + text.slice(best, best + Math.min(lead, 20)).search(/\s/) + 1;
	const end = start + room - 2;
	return `${start > 0 ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`.toWellFormed();
}

/** The call that failed, what the agent said to it, and the last changes before that call worked. */
function fixOf(lines: Line[], error: number): Line[] {
	const failed = lines.slice(0, error).findLast((line) => line.who === "call");
	const after = lines.slice(error + 1, error + 1 + FIX_REACH);
	const worked = after.findIndex((line, index) => line.text === failed?.text && after[index + 1]?.who !== "error");
	const changes = after
		.slice(0, worked === -1 ? undefined : worked + 1)
		.filter((line, index) => line.who === "call" && !LOOKS_ONLY.test(line.text) && after[index + 1]?.who !== "error");
	const fix = worked === -1 ? changes.slice(0, FIX_LINES) : changes.slice(-FIX_LINES);
	return [failed, after.find((line) => line.who === "agent"), ...fix].filter((line) => line !== undefined);
}

function answeringLines({ lines, focus }: Hit): Set<Line> {
	const at = lines.indexOf(focus);
	const error = [at, at + 1].find((index) => lines[index]?.who === "error");
	const prompt = lines.find((line) => line.who === "user") ?? lines.find((line) => line.who === "attached");
	const answer = lines.findLast((line) => line.who === "agent");
	const failure = error === undefined ? [] : [lines[error], ...fixOf(lines, error)];
	const reply = [at, at + 1].find((index) => lines[index]?.who === "reply");
	const asked = reply === undefined ? [] : [lines[reply - 1], lines[reply]];
	return new Set([focus, prompt, answer, ...failure, ...asked].filter((line) => line !== undefined));
}

/** Lines are added on both sides in turn, while they fit. */
function neighbouringLines({ lines, focus }: Hit, room: number): Set<Line> {
	const at = lines.indexOf(focus);
	const distance = (index: number): number => (index < at ? 1.5 * (at - index) : index - at);
	const nearestFirst = [...lines.entries()].sort(([a], [b]) => distance(a) - distance(b)).map(([, line]) => line);
	const size = (line: Line): number =>
		Math.min(line.text.length, line === focus ? room * 0.6 : NEIGHBOUR_ROOM) + LABEL_ROOM;
	return new Set([focus, ...takeWithin(nearestFirst, room, size)]);
}

/** Short lines stay whole, and the long ones share the room that is left. */
function shareOut(lines: Line[], shares: (line: Line) => number, room: number): Map<Line, number> {
	const rooms = new Map<Line, number>();
	let [left, sharesLeft] = [room - lines.length * LABEL_ROOM, sum(lines.map(shares))];
	for (const line of lines.toSorted((a, b) => a.text.length / shares(a) - b.text.length / shares(b))) {
		const own = Math.min(line.text.length, Math.max(Math.floor((left * shares(line)) / sharesLeft), LEAST_ROOM));
		rooms.set(line, own);
		left -= own;
		sharesLeft -= shares(line);
	}
	return rooms;
}

/** `room` is about how many characters its lines may take. */
export function excerptOf(hit: Hit, { kind, terms }: Found, room: number): Excerpt {
	const { file, focus, abandoned } = hit;
	const isAround = kind === "reference";
	const chosen = isAround ? neighbouringLines(hit, room) : answeringLines(hit);
	const shown = hit.lines.filter((line) => chosen.has(line));
	const focusShares = isAround ? (room * 0.6) / NEIGHBOUR_ROOM : kind === "words" ? FOCUS_SHARES : 1;
	const rooms = shareOut(shown, (line) => (line === focus ? focusShares : 1), room);
	const beside = (line: Line | undefined, step: number): Line | undefined =>
		line && hit.lines[hit.lines.indexOf(line) + step];
	const onward = (line: Line | undefined): string | undefined =>
		isAround && line ? referenceTo(file, line) : undefined;
	return {
		reference: referenceTo(file, focus),
		at: focus.at,
		session: file.session,
		file: file.path,
		cwd: file.cwd,
		abandoned,
		lines: shown.map((line, index) => ({
			...line,
			text: stretchOf(line.text, terms, rooms.get(line) ?? 0),
			follows: index === 0 || beside(line, -1) === shown[index - 1],
		})),
		earlier: onward(beside(shown[0], -1)),
		later: onward(beside(shown.at(-1), 1)),
	};
}

/** Only our own labels begin a line, so that no quoted text can pass for one. */
export function renderExcerpt(excerpt: Excerpt, withFolder: boolean): string {
	const { at, cwd, abandoned, reference, earlier, later } = excerpt;
	const heading = [localTime(at), withFolder && oneLine(cwd), abandoned && "on an abandoned branch", reference];
	const lines = excerpt.lines.map(
		({ who, text, follows }) => `${follows ? "" : "…\n"}${who}: ${indentContinuation(text)}`,
	);
	const onward = [earlier && `Earlier: ${earlier}`, later && `Later: ${later}`];
	return joinLines(present(heading).join(" · "), lines, onward);
}
