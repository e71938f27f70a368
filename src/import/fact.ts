/** What reading another tool's file gives: the facts that can become lessons, and an account of the rest. */

import type { EntryType, Header } from "../store/fields.ts";

const SUMMARY_LIMIT = 200;

export interface Wording {
	summary: string;
	detail: string;
}

/** How a tool names a project: by folders, by a folder's last part, by a path with dashes for its punctuation, or as we do. */
export interface ProjectHint {
	by: "folders" | "name" | "slug" | "project";
	values: string[];
}

export interface Fact extends Wording {
	line: number;
	/** A `preference` is the user's own rule, so it is taught and always shown. */
	type: EntryType;
	when?: string;
	tags?: string[];
	files?: string[];
	error?: string;
	created?: string;
	/** The project that the file says it is for. */
	owner?: ProjectHint;
	/** The file says that it is for every project. */
	isGlobal?: boolean;
	/** Keys that are in our own form already. */
	header?: Pick<Header, "files" | "check">;
	/** The summary without the heading that was put before it. */
	bare?: string;
	/** The wording that an import gave it when it knew less of the format. A store may still hold that. */
	formerly?: Wording;
}

export interface Omission {
	reason: string;
	/** Absent when the whole file is left out. */
	line?: number;
	/** Absent for a format's own bookkeeping, which nobody needs to see. */
	text?: string;
}

export type Part = Fact | Omission;

export function isFact(part: Part): part is Fact {
	return !("reason" in part);
}

/** The first line is the summary, or its first sentence where the line is a whole paragraph. */
export function wordingOf(text: string): Wording {
	const [first = "", ...rest] = text.trim().split("\n");
	const sentence = first.length > SUMMARY_LIMIT ? /^.{20,}?(?:[.!?](?=\s)|[。！？])/.exec(first)?.[0] : undefined;
	const indent = rest
		.filter((line) => line.trim())
		.reduce((least, line) => Math.min(least, line.length - line.trimStart().length), Infinity);
	const detail = [first.slice((sentence ?? first).length).trim(), ...rest.map((line) => line.slice(indent))];
	return { summary: sentence ?? first, detail: detail.join("\n").trim() };
}

export function dayIn(text: string = ""): string | undefined {
	const day = /\d{4}-\d\d-\d\d/.exec(text)?.[0];
	return day && !Number.isNaN(Date.parse(day)) ? day : undefined;
}

/** pi-hermes-memory's comment holds the name of the project's folder, in base64url. */
export function ownerIn(comment: string): ProjectHint | undefined {
	const encoded = /\bproject64=([\w=+/-]+?)(?:[\s,]|-->)/.exec(comment)?.[1];
	return encoded ? { by: "name", values: [Buffer.from(encoded, "base64url").toString().trim()] } : undefined;
}

export function splitTrailingComment(text: string): { body: string; comment: string } {
	const start = text.lastIndexOf("<!--");
	const comment = start === -1 ? "" : text.slice(start).trimEnd();
	const isTrailing = comment.endsWith("-->") && comment.indexOf("-->") === comment.length - 3;
	return isTrailing ? { body: text.slice(0, start), comment } : { body: text, comment: "" };
}
