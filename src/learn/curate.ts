/** What the user does to lessons. Each is one change, and gives the lines that say what was done. */

import type { Project } from "../base/project.ts";
import { safeText } from "../base/secrets.ts";
import { count } from "../base/strings.ts";
import { type Check, writeCheck } from "../store/check.ts";
import type { Draft } from "../store/draft.ts";
import {
	type Content,
	type Entry,
	FROM_COMMENT,
	isPending,
	isPromoted,
	REPLACED,
	START_CONFIDENCE,
	scopeName,
} from "../store/entry.ts";
import type { Header } from "../store/fields.ts";
import type { Origin } from "../store/history.ts";
import type { Store } from "../store/store.ts";
import { isSameText } from "../text/same-text.ts";
import { FORGOTTEN } from "./forgotten.ts";
import { answer, dropOvertaken, type Reply, withoutQuestion } from "./questions.ts";
import { archiveFor, fromTwin, supersede } from "./superseding.ts";
import { revert } from "./undo.ts";

export function findEntry(entries: readonly Entry[], id: string): Entry {
	const entry = entries.find((candidate) => candidate.id === id);
	if (!entry) throw new Error(`There is no lesson ${id}. See /hindsight list.`);
	return entry;
}

/** For what only an ordinary lesson can undergo. */
export function refuseInstructions(rules: readonly Entry[], ids: string[]): void {
	const { id, location } = rules.find((rule) => ids.includes(rule.id)) ?? {};
	if (location)
		throw new Error(`${id} stands in ${location.path}:${location.line}, so the agent always has it. Change it there.`);
}

/** The user's text as a summary and a detail, with its secrets masked. */
function splitText(text: string): Pick<Content, "summary" | "detail"> {
	const [summary = "", ...rest] = safeText(text).trim().split("\n");
	if (!summary) throw new Error("The text is empty. To remove a lesson, use /forget.");
	return { summary: summary.trim(), detail: rest.join("\n").replace(/^\s*\n/, "") };
}

function reword(entry: Entry, text: string, draft: Draft): Entry {
	const wording = splitText(text);
	// The old quote may not back the new wording, which is itself in the user's words.
	const quote = entry.quote && entry.file === "MEMORY.md" ? wording.summary : undefined;
	return draft.patch(entry, { ...wording, quote, unconfirmed: undefined });
}

/** The user's choice settles every open question about the check. "None" counts as a no, so no model adds one again. */
function setCheck(lesson: Entry, check: Check | undefined, live: Entry[], draft: Draft): string {
	if (lesson.amends) throw new Error(`${lesson.id} is a question about ${lesson.amends}. Set the check there.`);
	const declined = [...(lesson.declined ?? []).filter((ask) => ask !== "check"), ...(check ? [] : ["check"])];
	draft.patch(lesson, {
		check,
		checkby: check && "user",
		disarmed: undefined,
		declined: declined.length > 0 ? declined : undefined,
		...(!check && { enforced: undefined, answered: new Date().toISOString() }),
		...withoutQuestion(lesson, "disarming"),
	});
	dropOvertaken(lesson, (asks) => asks.includes("check"), live, draft);
	if (check) return `Set the check of ${lesson.id} to ${writeCheck(check)}: ${lesson.summary}`;
	return `${lesson.id} now has no check${lesson.enforced ? ", and is no longer enforced" : ""}: ${lesson.summary}`;
}

const BY_USER: Header = { type: "workflow", confidence: 1, tags: [], source: "user" };

type Among = "live" | "liveAndPromoted";

export class Curator {
	readonly #store: Store;
	readonly #project: Project;
	readonly #origin: Origin;
	readonly #rules: readonly Entry[];

	/** `rules` are those of the loaded instruction files. */
	constructor(store: Store, project: Project, origin: Origin, rules: readonly Entry[] = []) {
		this.#rules = rules;
		this.#store = store;
		this.#project = project;
		this.#origin = { ...origin, project: project.name };
	}

	#change(plan: (draft: Draft) => string[]): Promise<string> {
		return this.#store.change(this.#origin, (draft) => {
			draft.notes.unshift(...plan(draft));
			return draft.account;
		});
	}

	#each(ids: string[], plan: (entry: Entry, draft: Draft) => string, among: Among = "live"): Promise<string> {
		return this.#change((draft) => {
			const entries = this.#store[among]();
			return [...new Set(ids)].map((id) => {
				const isStored = entries.some((entry) => entry.id === id);
				const comment = !isStored && this.#rules.find((rule) => rule.id === id);
				// It is stored without its check, which goes on following the file.
				const entry = comment ? draft.add("MEMORY.md", { ...comment, check: undefined }, id) : findEntry(entries, id);
				return plan(entry, draft);
			});
		});
	}

	/** Gives the new entry, unless USER.md has it already. */
	prefer(text: string, inProject: boolean): Promise<{ entry?: Entry; message: string }> {
		const wording = splitText(text);
		const project = inProject ? this.#project.name : undefined;
		return this.#store.change(this.#origin, (draft) => {
			const isTwin = (entry: Entry): boolean =>
				entry.project === project && isSameText(entry.summary, wording.summary) && entry.detail === wording.detail;
			const twin = this.#store.entries("USER.md").find(isTwin);
			if (twin) return { message: `Already in USER.md as ${twin.id}.` };
			const entry = draft.add("USER.md", { ...BY_USER, type: "preference", project, ...wording });
			const message = `Saved to USER.md as ${entry.id}, for ${scopeName(entry)}: ${entry.summary}`;
			draft.notes.push(message);
			return { entry, message };
		});
	}

	archive(ids: string[], reason: string, verb: string): Promise<string> {
		return this.#each(ids, (entry, draft) => {
			draft.archive(entry, reason);
			return `${verb} ${entry.id}: ${entry.summary}`;
		});
	}

	forget(ids: string[]): Promise<string> {
		const forget = (entry: Entry, draft: Draft): string => {
			const questions = this.#store.live().filter(({ amends }) => amends === entry.id);
			if (isPromoted(entry)) draft.patch(entry, { reason: FORGOTTEN, archived: new Date().toISOString() });
			else draft.archive(entry, FORGOTTEN);
			for (const question of questions) draft.archive(question, FORGOTTEN);
			if (entry.instruction) return `Switched off ${entry.id} for you. Its file is unchanged: ${entry.summary}`;
			return `Forgot ${entry.id}: ${entry.summary}${isPromoted(entry) ? `\nIt was ${entry.reason}. Remove it there too.` : ""}`;
		};
		return this.#each(ids, forget, "liveAndPromoted");
	}

	clear(): Promise<string> {
		return this.#change((draft) => {
			const entries = this.#store.entries("MEMORY.md");
			for (const entry of entries) draft.archive(entry, "cleared");
			return [`Cleared ${count(entries.length, "lesson")} from MEMORY.md into ARCHIVE.md.`];
		});
	}

	edit(id: string, text: string): Promise<string> {
		return this.#each([id], (entry, draft) => `Edited ${id}: ${reword(entry, text, draft).summary}`);
	}

	/** A new `text` is part of the same change, so that one undo takes back both. */
	setCheck(id: string, check: Check | undefined, text?: string): Promise<string> {
		const plan = (entry: Entry, draft: Draft): string =>
			setCheck(text === undefined ? entry : reword(entry, text, draft), check, this.#store.live(), draft);
		return this.#each([id], plan, "liveAndPromoted");
	}

	pin(ids: string[], pinned: boolean): Promise<string> {
		refuseInstructions(this.#rules, ids);
		return this.#each(ids, (entry, draft) => {
			draft.patch(entry, { pinned: pinned || undefined });
			return `${pinned ? "Pinned" : "Unpinned"} ${entry.id}: ${entry.summary}`;
		});
	}

	enforce(ids: string[], enforced: boolean): Promise<string> {
		const enforce = (entry: Entry, draft: Draft): string => {
			const { id, summary } = entry;
			const check = entry.check ?? this.#rules.find((rule) => rule.id === id)?.check;
			if (!check) throw new Error(`${id} has no check to enforce. Set one with /hindsight check ${id} <check>.`);
			const followsFile = !enforced && entry.source === FROM_COMMENT && !entry.checkby;
			const kept = followsFile ? undefined : check;
			draft.patch(entry, { check: kept, enforced: enforced || undefined, disarmed: undefined });
			return enforced
				? `Enforced ${id}, so only you can let a matching call through: ${summary}`
				: `No longer enforced ${id}: ${summary}`;
		};
		return this.#each(ids, enforce, "liveAndPromoted");
	}

	watch(ids: string[], watched: boolean): Promise<string> {
		const watch = (entry: Entry, draft: Draft): string => {
			const { id, summary } = entry;
			if (isPending(entry) || entry.amends) throw new Error(`${id} waits for your answer. See /hindsight pending.`);
			if (!watched && !entry.watched) throw new Error(`${id} is not watched. See /hindsight watch.`);
			// Such an entry was stored only to be watched.
			if (!watched && entry.instruction && entry.source === "user" && !entry.check) draft.remove(entry);
			else draft.patch(entry, { watched: watched || undefined, ...withoutQuestion(entry, "unwatching") });
			return `${watched ? "Watching" : "No longer watching"} ${id}: ${summary}`;
		};
		return this.#each(ids, watch, "liveAndPromoted");
	}

	/** For a sentence of an instruction file that no entry is tied to yet. */
	watchInstruction(sentence: string, everywhere: boolean): Promise<string> {
		return this.#change((draft) => {
			const { id, summary } = draft.add("MEMORY.md", {
				...BY_USER,
				project: everywhere ? undefined : this.#project.name,
				instruction: safeText(sentence),
				watched: true,
				...splitText(sentence),
			});
			return [`Watching ${id}: ${summary}`];
		});
	}

	/** A lesson that goes global takes the place of its twins in other projects. */
	scope(id: string, global: boolean): Promise<string> {
		refuseInstructions(this.#rules, [id]);
		return this.#each([id], (entry, draft) => {
			const scoped = draft.patch(entry, { project: global ? undefined : this.#project.name });
			const isTwin = (twin: Entry): boolean =>
				twin !== entry && !twin.amends && !twin.instruction && isSameText(entry.summary, twin.summary);
			const twins = this.#store.entries(entry.file).filter((twin) => twin.project && isTwin(twin));
			if (global) twins.reduce((kept, twin) => supersede(kept, twin, fromTwin(kept, twin), draft), scoped);
			return `${id} now applies ${global ? "everywhere" : "in this project only"}: ${entry.summary}`;
		});
	}

	answer(ids: string[], reply: Reply): Promise<string> {
		return this.#each(ids, (entry, draft) => answer(entry, reply, this.#store.live(), this.#project, draft));
	}

	restore(id: string): Promise<string> {
		return this.#change((draft) => {
			const own = this.#store.live().find((live) => live.id === id && live.source === FROM_COMMENT && !live.enforced);
			if (own) {
				draft.patch(own, { check: undefined, checkby: undefined, declined: undefined, disarmed: undefined });
				return [`${id} has the check of its file again: ${own.summary}`];
			}
			const entry = this.#store.entries("ARCHIVE.md").find((candidate) => candidate.id === id);
			if (!entry) throw new Error(`ARCHIVE.md has no lesson ${id}. See /hindsight list --archived.`);
			if (entry.hash) throw new Error(`${id} was purged. Its text is gone for good.`);
			const file = (entry.from ?? id).toLowerCase().startsWith("user") ? "USER.md" : "MEMORY.md";
			// The verdicts against it are reset, or upkeep would archive it again at once.
			const freshStart = entry.reason === "discredited" ? { confidence: START_CONFIDENCE, misled: undefined } : {};
			draft.move(entry, file, { archived: undefined, reason: undefined, from: undefined, ...freshStart });
			const successor = this.#store.live().find((live) => entry.reason === `${REPLACED} ${live.id}`);
			// The two contradict each other, so they trade places.
			if (successor) archiveFor(entry, successor, draft);
			return [`Restored ${id}: ${entry.summary}`];
		});
	}

	undo(): Promise<string> {
		return revert(this.#store, this.#project, this.#origin, "undo");
	}

	redo(): Promise<string> {
		return revert(this.#store, this.#project, this.#origin, "redo");
	}
}
