/**
 * Release 1.0 kept a store in whatever encoding it found. This file recognises such a store, so that it can be
 * converted to UTF-8. No other file is read this way.
 */

import { isUtf8 } from "node:buffer";
import { tolerate } from "./errors.ts";
import { decode, readBytes, refuseConflicts } from "./files.ts";
import { library } from "./package.ts";

/** Each encoding with chardet's other name for it. Where the evidence is even, the earlier one wins. */
const ENCODINGS: Record<string, string | undefined> = {
	"windows-1252": "iso-8859-1",
	"windows-1251": undefined,
	gbk: "gb18030",
	shift_jis: undefined,
	big5: undefined,
	"euc-kr": undefined,
	"windows-1250": "iso-8859-2",
	"windows-1253": "iso-8859-7",
	"windows-1254": "iso-8859-9",
	"windows-1255": "iso-8859-8",
	"windows-1256": undefined,
	macintosh: undefined,
};
/** One word can resemble any language, so chardet must lead by this much (of 100) to overrule an earlier code page. */
const LEAD_FOR_ONE_WORD = 70;
const SAMPLE_CHARACTERS = 20_000;
const ENTRY = /^[ \t]*§/m;

const ACCENTED = String.raw`[\p{sc=Latin}--\p{ASCII}]`;
const OTHER_ALPHABET = String.raw`[\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Hebrew}\p{sc=Arabic}]`;
const SYMBOL = String.raw`[[\p{So}\p{Sm}\p{Sc}\p{No}]--\p{ASCII}]`;
const NOT_TEXT = String.raw`[[\p{Cc}\p{Co}\p{Cn}]--\s]`;
/** What a wrong encoding produces and real text seldom holds. chardet alone needs more text than a small store has. */
const GARBLED = [
	NOT_TEXT,
	`(?<![a-zA-Z])${ACCENTED}{2}(?![a-zA-Z])`, // "íå" for "не"
	`[a-zA-Z]${OTHER_ALPHABET}|${OTHER_ALPHABET}[a-zA-Z]`, // "cafй" for "café"
	String.raw`[a-z][\p{sc=Han}\p{sc=Hangul}][a-z]`, // "r閟um" for "résum"
	String.raw`\p{Ll}[\p{Lu}--\p{ASCII}]`,
	String.raw`\p{L}${SYMBOL}+\p{L}`, // "b³¹d" for "błąd"
	String.raw`[ςךםןףץ]\p{L}`, // These Greek and Hebrew letters only end a word.
	String.raw`[\uFF61-\uFF9F]`, // Shift-JIS reads most stray bytes as half-width katakana.
].join("|");

export interface Decoded {
	encoding: string;
	text: string;
}

function decodeAs(encoding: string, bytes: Buffer): Decoded[] {
	const text = tolerate(["ERR_ENCODING_INVALID_ENCODED_DATA", "ERR_ENCODING_NOT_SUPPORTED"], () => {
		const decoder = new TextDecoder(encoding, { fatal: true });
		// Streaming avoids a shortcut in some Node versions that reads windows-1252 as Latin-1.
		return decoder.decode(bytes, { stream: true }) + decoder.decode();
	});
	return text === undefined || text.includes("\0") ? [] : [{ encoding, text }];
}

function occurrences(pattern: string, text: string): number {
	return text.match(new RegExp(pattern, "gv"))?.length ?? 0;
}

/** Asks chardet about the words that are not ASCII. The English headers would drown them out. */
function likeliest(candidates: Decoded[], bytes: Buffer): Decoded | undefined {
	if (candidates.length < 2) return candidates[0];
	const words = bytes
		.toString("latin1")
		.split(/[ \t\r\n]+/)
		.filter((word) => word.length > 1 && /[\x80-\xff]/.test(word));
	const matches = library("chardet").analyse(Buffer.from(` ${words.join(" ").slice(0, SAMPLE_CHARACTERS)} `, "latin1"));
	const lead = LEAD_FOR_ONE_WORD / Math.sqrt(words.length || 1);
	const score = (candidate: Decoded): number => {
		const names = [candidate.encoding, ENCODINGS[candidate.encoding]];
		const confidence = matches.find(({ name }) => names.includes(name.toLowerCase()))?.confidence ?? 0;
		return confidence + (candidate === candidates[0] && candidate.encoding.startsWith("windows") ? lead : 0);
	};
	return candidates.toSorted((a, b) => score(b) - score(a))[0];
}

/** A file with no entry to go by must look like text, and not like UTF-8 with a few damaged bytes. */
function isPlausible({ encoding, text }: Decoded, bytes: Buffer): boolean {
	if (encoding === "macintosh") return false;
	if (encoding.startsWith("utf-16"))
		return occurrences(String.raw`\p{ASCII}`, text) > text.length / 10 && !occurrences(NOT_TEXT, text);
	const undecoded = occurrences("\uFFFD", bytes.toString());
	const isMostlyUtf8 = occurrences(String.raw`\P{ASCII}`, bytes.toString()) >= 2 * undecoded;
	const isGarbled = occurrences(GARBLED, text) > undecoded / 10 && /[\x80-\xff]{3}/.test(bytes.toString("latin1"));
	return !isMostlyUtf8 && !isGarbled;
}

/** Gives undefined for UTF-8 and for UTF-16 with its mark, even if they are damaged, and for binary data. */
export function decodeLegacy(bytes: Buffer): Decoded | undefined {
	const isWide = bytes.includes(0);
	const hasMark = /^(?:fffe|feff|efbbbf)/.test(bytes.toString("hex", 0, 3));
	if (hasMark || (!isWide && (isUtf8(bytes) || ENTRY.test(bytes.toString())))) return undefined;
	const isBinary = !isWide && occurrences(String.raw`[[\0-\x1f]--\s]`, bytes.toString()) > bytes.length / 30;
	if (isBinary) return undefined;
	const all = (isWide ? ["utf-16le", "utf-16be"] : Object.keys(ENCODINGS)).flatMap((name) => decodeAs(name, bytes));
	// Each East Asian encoding, Mac Roman and each byte order spells the `§` of an entry in bytes of its own.
	const withEntries = all.filter(({ text }) => ENTRY.test(text));
	const candidates = withEntries.length > 0 ? withEntries : all.filter((one) => isPlausible(one, bytes));
	const byFaults = Map.groupBy(candidates, ({ text }) => occurrences(GARBLED, text));
	return likeliest(byFaults.get(Math.min(...byFaults.keys())) ?? [], bytes);
}

export function decodeStoreFile(path: string, bytes: Buffer): string {
	return decodeLegacy(bytes)?.text ?? decode(path, bytes);
}

/** A file in the store's folder, which may not have been converted yet, with any conflict markers that it has. */
export function readSource(path: string): string | undefined {
	const bytes = readBytes(path);
	return bytes && decodeStoreFile(path, bytes);
}

export function readStoreText(path: string): string | undefined {
	const text = readSource(path);
	return text && refuseConflicts(path, text, "Resolve the conflict. /hindsight sync offers to do that.");
}
