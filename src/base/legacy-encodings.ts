/**
 * Release 1.0 kept a store in whatever encoding it found. This file recognises such a store, so that it can be
 * converted to UTF-8. No other file is read this way.
 */

import { ConflictedFile, readText, refuseConflicts, UndecodableFile } from "./files.ts";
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
	try {
		const decoder = new TextDecoder(encoding, { fatal: true });
		// Streaming avoids a shortcut in some Node versions that reads windows-1252 as Latin-1.
		return [{ encoding, text: decoder.decode(bytes, { stream: true }) + decoder.decode() }];
	} catch (error) {
		if (error instanceof TypeError || error instanceof RangeError) return [];
		throw error;
	}
}

function occurrences(pattern: string, text: string): number {
	return text.match(new RegExp(pattern, "gv"))?.length ?? 0;
}

/** The right byte order is the one that yields more ASCII, such as spaces and line ends. */
function decodeUtf16(bytes: Buffer): Decoded | undefined {
	const ascii = ({ text }: Decoded): number => occurrences(String.raw`\p{ASCII}`, text);
	const [best] = ["utf-16le", "utf-16be"].flatMap((name) => decodeAs(name, bytes)).sort((a, b) => ascii(b) - ascii(a));
	if (!best || best.text.includes("\0")) return undefined;
	const isText = /^§/m.test(best.text) || (ascii(best) > best.text.length / 10 && !occurrences(NOT_TEXT, best.text));
	return isText ? best : undefined;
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

/** Gives undefined for binary data and for damaged UTF-8 or UTF-16, which a conversion would only make worse. */
export function decodeLegacy(bytes: Buffer): Decoded | undefined {
	if (/^(\xff\xfe|\xfe\xff|\xef\xbb\xbf)/.test(bytes.toString("latin1", 0, 3))) return undefined;
	if (bytes.includes(0)) return decodeUtf16(bytes);
	const asUtf8 = bytes.toString();
	const isBinary = occurrences(String.raw`[[\0-\x1f]--\s]`, asUtf8) > bytes.length / 30;
	if (isBinary || /^[ \t]*§/m.test(asUtf8)) return undefined;

	// Each East Asian encoding, and Mac Roman, spells the `§` of an entry in bytes of its own.
	const all = Object.keys(ENCODINGS).flatMap((encoding) => decodeAs(encoding, bytes));
	const withEntries = all.filter(({ text }) => /^[ \t]*§/m.test(text));
	const hasEntries = withEntries.length > 0;
	const undecoded = occurrences("\uFFFD", asUtf8);
	// Without a `§` to go by, a file is damaged UTF-8 if at least half of what is not ASCII decodes as UTF-8.
	if (!hasEntries && occurrences(String.raw`\P{ASCII}`, asUtf8) >= 2 * undecoded) return undefined;

	const candidates = hasEntries ? withEntries : all.filter(({ encoding }) => encoding !== "macintosh");
	const faults = candidates.map(({ text }) => occurrences(GARBLED, text));
	const fewest = Math.min(...faults);
	const isGarbled = fewest > undecoded / 10 && /[\x80-\xff]{3}/.test(bytes.toString("latin1"));
	if (!hasEntries && isGarbled) return undefined;
	return likeliest(
		candidates.filter((_, index) => faults[index] === fewest),
		bytes,
	);
}

/** As `readText`, but a file in a legacy encoding is decoded in memory. */
export function readAnyEncoding(path: string): string | undefined {
	try {
		return readText(path);
	} catch (error) {
		const legacy = error instanceof UndecodableFile && decodeLegacy(error.bytes);
		if (!legacy) throw error;
		return refuseConflicts(path, legacy.text);
	}
}

/** Reads a file in the store's folder, which may not have been converted yet. */
export function readStoreText(path: string): string | undefined {
	try {
		return readAnyEncoding(path);
	} catch (error) {
		if (error instanceof ConflictedFile) error.message += " /hindsight sync offers to do that.";
		throw error;
	}
}
