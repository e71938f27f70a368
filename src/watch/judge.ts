/** Watched rules in the reviewer: their part of the digest, and the tool that reports a breach. */

import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { defineTool, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { cleanReason } from "../learn/questions.ts";
import { renderItems } from "../recall/block.ts";
import type { Duty, Reviewer } from "../review/child/reviewer.ts";
import type { Entry } from "../store/entry.ts";
import { textResult } from "../tools/common.ts";
import { CHANGES_LIMIT, type FileChange, fitChanges, renderChanges, type Watch, watchText } from "./changes.ts";
import { isUnanswered, type Report, ReportLog } from "./reports.ts";

const EXAMPLES_PER_RULE = 5;
const MAX_REPORTS = 3;

export class Judge implements Duty {
	readonly #reviewer: Reviewer;
	readonly #log: ReportLog;
	#reported = 0;

	constructor(reviewer: Reviewer) {
		this.#reviewer = reviewer;
		this.#log = new ReportLog(reviewer.store);
	}

	get #watches(): Watch[] {
		return this.#reviewer.attempt.jobs.flatMap((job) => (job.watch as Watch | undefined) ?? []);
	}

	/** Less those that the user has stopped watching since. */
	get #rules(): Entry[] {
		const ids = this.#watches.flatMap(({ lessons }) => lessons.map(({ id }) => id));
		return ids.length > 0
			? this.#reviewer.store.liveAndPromoted().filter(({ id, watched }) => watched && ids.includes(id))
			: [];
	}

	get #files(): FileChange[] {
		const budget = Math.min(CHANGES_LIMIT, this.#reviewer.attempt.budget / 2);
		return fitChanges(
			this.#watches.flatMap(({ files }) => files),
			budget,
		);
	}

	#reportsOn(id: string): Report[] {
		const { names } = this.#reviewer.project;
		return this.#log.current().filter(({ lesson, project }) => lesson === id && names.includes(project));
	}

	duty(): string {
		return this.#rules.length > 0 ? watchText("duty") : "";
	}

	section(): string {
		const rules = this.#rules;
		if (rules.length === 0) return "";
		const stood = rules
			.flatMap(({ id }) =>
				this.#reportsOn(id)
					.filter(({ state }) => state === "stands")
					.slice(-EXAMPLES_PER_RULE),
			)
			.map(({ lesson, file, text, reason }) => `- ${lesson}, ${file}: ${text}\n  Reported as: ${reason}`);
		return [
			`${watchText("rules")}\n${renderItems(rules)}`,
			...(stood.length > 0 ? [[watchText("stood"), ...stood].join("\n")] : []),
			watchText("changes"),
			renderChanges(this.#files),
		].join("\n\n");
	}

	/** Gives the answer for the model. A report that is dropped is not worth another request. */
	#report(given: { id: string; file: string; line: number; reason: string }): string {
		const { job, project } = this.#reviewer;
		const lesson = this.#rules.find(({ id }) => given.id.includes(id))?.id;
		if (!lesson) return "Dropped: that rule is not watched.";
		const files = this.#files.filter(({ path }) => resolve(project.root, path) === resolve(project.root, given.file));
		const lines = files.flatMap((file) => file.lines).filter(({ number }) => number === given.line);
		const line = lines.findLast(({ sign }) => sign === "+") ?? lines.find(({ sign, text }) => sign === "-" && text);
		if (!files[0] || !line) return "Dropped: that line is not among the changes.";
		const [file, text] = [files[0].path, line.text.trim()];
		const earlier = this.#reportsOn(lesson).filter((report) => report.file === file && report.text === text);
		if (earlier.some((report) => report.state === "stands" || isUnanswered(report))) return "Dropped: the user knows.";
		if (++this.#reported > MAX_REPORTS) return `Dropped: a review has at most ${MAX_REPORTS} reports.`;
		this.#log.append({
			id: randomUUID(),
			at: Date.now(),
			lesson,
			project: project.name,
			root: project.root,
			session: job.session,
			pid: job.pid,
			file,
			line: line.number,
			text,
			isRemoval: line.sign === "-",
			reason: cleanReason(given.reason),
			state: "new",
		});
		return "Reported.";
	}

	tool(): ToolDefinition {
		return defineTool({
			name: "report_breach",
			label: "Report breach",
			description: watchText("tool"),
			parameters: Type.Object({
				id: Type.String(),
				file: Type.String(),
				line: Type.Integer(),
				reason: Type.String({ description: watchText("reason") }),
			}),
			execute: async (_id, given) => textResult(this.#report(given)),
		});
	}
}
