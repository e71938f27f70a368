/**
 * The rules of the loaded instruction files as entries: the checks in their comments, and the stored entries that are
 * tied to one of their sentences. What the user decides about a comment is a tied entry that has the comment's id.
 */

import { isDeepStrictEqual } from "node:util";
import { clip, hash, oneLine } from "../base/strings.ts";
import { FORGOTTEN } from "../learn/forgotten.ts";
import type { Catalog } from "../recall/catalog.ts";
import { appliesTo, type Entry, FROM_COMMENT, isPending, isPromoted, type Location } from "../store/entry.ts";
import { type ContextFile, type InstructionFile, instructionFiles } from "./files.ts";
import { findRule, MAY_HAVE_CHECK, plainWords, type Rule, rulesOf } from "./rules.ts";

const SUMMARY_CHARACTERS = 400;
/** The rest of a comment's id stands for the project, which can be renamed. */
const ID_STEM = "rule_abcdef".length;

interface Host {
	readonly catalog: Catalog;
	warn(message: string): void;
}

function locationOf({ path, root }: InstructionFile, { line }: Rule): Location {
	return { path, line, root };
}

function isFor(comment: Entry, stored: Entry): boolean {
	return comment.id.slice(0, ID_STEM) === stored.id.slice(0, ID_STEM);
}

/** Whether the stored entry takes the comment's place: it has the same check, or the user has set another or none. */
function replaces(stored: Entry, comment: Entry): boolean {
	if (stored.source === FROM_COMMENT) return isFor(comment, stored);
	if (!isDeepStrictEqual(stored.location, comment.location)) return false;
	if (!stored.check) return stored.declined?.includes("check") ?? false;
	const isChanged = isPromoted(stored) && stored.checkby === "user" && !stored.enforced;
	return isChanged || isDeepStrictEqual(stored.check, comment.check);
}

/** Nothing is read or parsed until it is asked for. */
export class Instructions {
	readonly #host: Host;
	/** As Pi gives them. */
	loaded: readonly ContextFile[] = [];
	readonly #rewritten = new Map<string, string>();
	#files?: InstructionFile[];
	#comments?: Entry[];

	constructor(host: Host) {
		this.#host = host;
	}

	/** Pi tells them before a run, and to a command. */
	take({ contextFiles = [] }: { contextFiles?: ContextFile[] }): void {
		this.loaded = contextFiles;
		this.#files = undefined;
		this.#comments = undefined;
	}

	get files(): InstructionFile[] {
		this.#files ??= instructionFiles(this.loaded, this.#host.catalog.project.root).map((file) => ({
			...file,
			text: this.#rewritten.get(file.path) ?? file.text,
		}));
		return this.#files;
	}

	/** Pi keeps a file as it was until `/reload`, but the checks that we write into it hold at once. */
	noteRewritten(path: string, text: string): void {
		this.#rewritten.set(path, text);
		this.#files = undefined;
		this.#comments = undefined;
	}

	/** The checks as the files have them. A malformed one is reported, and left out. */
	comments(): Entry[] {
		if (this.#comments) return this.#comments;
		const seen = new Map<string, number>();
		for (const { path } of this.files.filter(({ text }) => text.includes("\0")))
			this.#host.warn(`Pi cannot read ${path}, so no check in it holds. Save it as UTF-8, not UTF-16.`);
		this.#comments = this.files
			.filter(({ text }) => MAY_HAVE_CHECK.test(text))
			.flatMap((file) => rulesOf(file.text).flatMap((rule) => this.#commentsOn(rule, file, seen)));
		return this.#comments;
	}

	/** An id follows from the rule's words, so it outlasts a move of the rule and an edit of its check. */
	#commentsOn(rule: Rule, file: InstructionFile, seen: Map<string, number>): Entry[] {
		const project = file.isUsers ? undefined : this.#host.catalog.project.name;
		return rule.checks.flatMap(({ check, fault, line }) => {
			const words = plainWords(rule.text);
			const nth = seen.get(words) ?? 0;
			seen.set(words, nth + 1);
			if (!check) {
				this.#host.warn(`${file.path}:${line}: ${fault} Until then it holds nothing.`);
				return [];
			}
			const instruction = oneLine(rule.text);
			return {
				id: `rule_${hash(`${nth} ${words}`, 6)}${hash(project ?? "", 4)}`,
				file: "MEMORY.md",
				text: "",
				type: "workflow",
				confidence: 1,
				tags: [],
				source: FROM_COMMENT,
				summary: clip(instruction, SUMMARY_CHARACTERS),
				detail: "",
				project,
				instruction,
				check,
				location: locationOf(file, rule),
			};
		});
	}

	/** The entry with the place of its sentence, if that is loaded. A promoted lesson's sentence is its summary. */
	#located(entry: Entry): Entry[] {
		const comment = this.comments().find((other) => isFor(other, entry));
		if (comment) {
			const isOff = entry.declined?.includes("check");
			return [{ ...entry, location: comment.location, check: entry.check ?? (isOff ? undefined : comment.check) }];
		}
		for (const file of this.files) {
			const rule = findRule(file.text, entry.instruction ?? entry.summary);
			if (rule) return [{ ...entry, location: locationOf(file, rule) }];
		}
		return [];
	}

	/** The comments and the tied entries that apply now, each with its `location`. No check is there twice. */
	entries(): Entry[] {
		const { catalog } = this.#host;
		const tied = catalog.tied().filter((entry) => !isPending(entry) && !entry.amends);
		const stored = tied.flatMap((entry) => this.#located(entry));
		if (this.comments().length === 0) return stored;
		const forgotten = catalog.store
			.archived()
			.filter(
				(entry) =>
					(entry.instruction || entry.check) && entry.reason === FORGOTTEN && appliesTo(entry, catalog.project),
			);
		const others = [...stored, ...[...catalog.promoted(), ...forgotten].flatMap((entry) => this.#located(entry))];
		const comments = this.comments().flatMap((comment) => {
			const own = others.find((entry) => replaces(entry, comment));
			if (!own) return [comment];
			// The enforced check stays as the user saw it, and the comment holds beside it once it differs.
			const hasChanged = own.enforced && stored.includes(own) && !isDeepStrictEqual(own.check, comment.check);
			const id = `rule_${hash(comment.id)}`;
			return hasChanged && ![...tied, ...forgotten].some((entry) => entry.id === id) ? [{ ...comment, id }] : [];
		});
		return [...stored, ...comments];
	}
}
