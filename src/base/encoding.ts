/** Text in whatever encoding an editor left it, and back again with the untouched bytes unchanged. */

import { isUtf8 } from "node:buffer";

export interface Encoding {
	name: string;
	bom: boolean;
}

export const UTF8: Encoding = { name: "utf-8", bom: false };

/** Each spells `§` in bytes of its own, so a store file tells which one it is in. */
const LEGACY = ["windows-1252", "gbk", "shift_jis", "big5", "euc-kr", "macintosh"];

function decodeAs(name: string, bytes: Uint8Array): string | undefined {
	try {
		const decoder = new TextDecoder(name, { fatal: true, ignoreBOM: true });
		// Streaming avoids a shortcut in some Node versions that reads windows-1252 as Latin-1.
		return decoder.decode(bytes, { stream: true }) + decoder.decode();
	} catch (error) {
		if (error instanceof TypeError || error instanceof RangeError) return undefined;
		throw error;
	}
}

function guessName(bytes: Buffer): string | undefined {
	if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
	if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
	if (bytes.includes(0)) {
		const firstZero = bytes.indexOf(0);
		return firstZero > 8 ? undefined : firstZero % 2 ? "utf-16le" : "utf-16be";
	}
	if (isUtf8(bytes)) return "utf-8";
	const raw = bytes.toString("latin1");
	if (/^(\xef\xbb\xbf)?\xc2\xa7/m.test(raw)) return undefined;
	const marked = LEGACY.find((name) => /^§/m.test(decodeAs(name, bytes) ?? ""));
	// Accents come singly or in pairs. A longer run of high bytes is some other script.
	return marked ?? (/[\x80-\xff]{3}|\xc3[\x80-\xbf]/.test(raw) ? undefined : "windows-1252");
}

export function decode(bytes: Buffer): { text: string; encoding: Encoding } | undefined {
	const name = guessName(bytes);
	const text = name === "utf-8" ? bytes.toString() : name && decodeAs(name, bytes);
	if (!name || text === undefined || text.includes("\0")) return undefined;
	const bom = text.startsWith("\uFEFF");
	return { text: bom ? text.slice(1) : text, encoding: { name, bom } };
}

/** Node decodes legacy encodings but does not encode them, so the table comes from decoding every code. */
function legacyCodes(name: string): Map<string, number[]> {
	const codes = new Map<string, number[]>();
	const add = (...bytes: number[]): boolean => {
		const character = decodeAs(name, Uint8Array.from(bytes));
		if (character && !codes.has(character)) codes.set(character, bytes);
		return character !== undefined;
	};
	for (let lead = 0; lead < 256; lead++) {
		if (!add(lead)) for (let trail = 0x40; trail < 255; trail++) add(lead, trail);
	}
	return codes;
}

/** Undefined when the encoding lacks one of the characters. */
export function encode(text: string, { name, bom }: Encoding): Buffer | undefined {
	const whole = bom ? `\uFEFF${text}` : text;
	if (name === "utf-8") return Buffer.from(whole);
	if (name === "utf-16le") return Buffer.from(whole, "utf16le");
	if (name === "utf-16be") return Buffer.from(whole, "utf16le").swap16();
	const codes = legacyCodes(name);
	const bytes = Array.from(whole, (character) => codes.get(character));
	return bytes.every((code) => code !== undefined) ? Buffer.from(bytes.flat()) : undefined;
}
