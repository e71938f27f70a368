/** What a session reads from and may write to its open notebooks. */

import { statSync } from "node:fs";
import { describe, Refusal } from "../base/errors.ts";
import { fileVersion, readJson, realTarget, replaceFile } from "../base/files.ts";
import { age, DAY, localDay, localTime } from "../base/time.ts";
import type { Session } from "../core/session.ts";
import { confirm } from "../tui/dialog.ts";
import { announce } from "./announcement.ts";
import type { JournalFields } from "./journal.ts";
import { type Notebook, type NotebookRoots, pagesOf } from "./layouts.ts";
import { NoteSearch, notebookText } from "./reading.ts";
import { notebookSnapshot } from "./snapshot.ts";
import { changePages, consentPath, isTracked, journalTargets, type Target } from "./writing.ts";

const TOPIC_AGE = 2 * DAY;
const ANSWER_MS = 60_000;
const WRITING_TOOLS = ["write", "edit"];

export class Notekeeper {
	readonly session: Session;
	books: Notebook[] = [];
	place: NotebookRoots;
	readonly #search = new NoteSearch();
	#journalAtStart = "";
	#workDone = false;
	#asked = false;

	constructor(session: Session, place: NotebookRoots) {
		this.session = session;
		this.place = place;
	}

	readonly report = (error: unknown): void => this.session.warn(describe(error));

	/** It is taken again on a new day, and when another notebook opens. */
	systemSection(): { edition: string; render(): string } {
		const { project, settings } = this.session;
		for (const book of this.books) void this.session.inBackground(() => announce(this.session, book));
		return {
			edition: [localDay(), ...this.books.map((book) => book.notes)].join("\n"),
			render: () => notebookSnapshot(this.books, project.root, settings.notebookBudgets, this.report),
		};
	}

	timeLine(): string {
		return notebookText("time", { time: localTime(), zone: Intl.DateTimeFormat().resolvedOptions().timeZone });
	}

	find(query: string, limit: number): string[] {
		return this.#search.find(this.books.flatMap(pagesOf), query, limit, this.report);
	}

	/** A warning for a topic file that has just been read, if it is old. */
	ageWarning(path: string): string {
		const topics = this.books.filter((book) => book.layout === "private").flatMap(pagesOf);
		if (!topics.some((page) => page.kind === "topic" && realTarget(page.path) === path)) return "";
		const written = statSync(path).mtimeMs;
		return Date.now() - written >= TOPIC_AGE
			? notebookText("old topic", { age: age(written).replace(/d$/, " days") })
			: "";
	}

	get #inPlanMode(): boolean {
		return !this.session.pi.getActiveTools().some((name) => WRITING_TOOLS.includes(name));
	}

	requireWritable(): void {
		this.session.requireWritable();
		if (this.#inPlanMode)
			throw new Refusal("Notes are not written while the agent has no tool that writes files, as in plan mode.");
	}

	/** The targets that may be written. For files that git tracks, the user is asked once a project. */
	async #permitted(targets: Target[], mayAsk: boolean): Promise<Target[]> {
		const { ctx } = this.session;
		const consent = readJson<boolean>(consentPath(this.session));
		const allowed = targets.filter((target) => consent || !isTracked(target));
		if (allowed.length === targets.length || consent === false) return allowed;
		const paths = targets.filter((target) => !allowed.includes(target)).map((target) => target.path);
		if (!ctx.hasUI)
			this.session.warn(
				`Git tracks ${paths.join(", ")}, so it was left alone. Allow it with /hindsight notes tracked yes.`,
			);
		if (!ctx.hasUI || !mayAsk || this.#asked) return allowed;
		this.#asked = true;
		const signal = AbortSignal.timeout(ANSWER_MS);
		const details = `${paths.join("\n")}\nYou are asked once for this project.`;
		const answer = await confirm(ctx, { title: "Let Pi change notes that git tracks?", details, signal });
		if (!signal.aborted) replaceFile(consentPath(this.session), JSON.stringify(answer));
		return answer ? targets : allowed;
	}

	/** Changes the pages that may be changed, and gives the paths of those that it did. */
	async write(targets: Target[], change: (source: string) => string): Promise<string[]> {
		const permitted = await this.#permitted(targets, true);
		if (permitted.length > 0) return changePages(this.session.store, permitted, change);
		throw new Refusal("Not changed: git tracks that file, and the user has not allowed changes to it.");
	}

	/** What a review needs in order to search the notebooks and write the journal. */
	async forJob(mayAsk: boolean): Promise<JournalFields> {
		const day = localDay();
		const targets = this.#inPlanMode ? [] : await this.#permitted(journalTargets(this.books, day), mayAsk);
		return { notebooks: this.books, ...(targets.length > 0 && { journal: { day, targets }, batchTag: day }) };
	}

	#journalVersion(): string {
		return journalTargets(this.books, localDay())
			.map(({ path }) => fileVersion(path))
			.join();
	}

	runBegins(): void {
		this.#journalAtStart = this.#journalVersion();
		this.#workDone = false;
	}

	toolWorked(name: string): void {
		this.#workDone ||= WRITING_TOOLS.includes(name);
	}

	runEnds(): void {
		const { switches, unattended } = this.session;
		const nobodyWrites = switches.write && !switches.review && !unattended;
		if (this.#workDone && nobodyWrites && this.#journalAtStart && this.#journalAtStart === this.#journalVersion()) {
			this.session.warn("This work has no journal entry, because review is off. /hindsight review writes one.");
		}
	}
}
