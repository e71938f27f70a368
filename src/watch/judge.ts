/** Watched rules in the reviewer: their part of the digest, and the tool that reports a breach. */

import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { Type } from "typebox";
import { joinLines, joinParagraphs } from "../base/strings.ts";
import { cleanReason } from "../learn/questions.ts";
import { renderItems } from "../recall/block.ts";
import type { Duty, Reviewer } from "../review/child/reviewer.ts";
import type { Entry } from "../store/entry.ts";
import { text } from "../tools/parameters.ts";
import { tool } from "../tools/tool.ts";
import { CHANGES_LIMIT, type FileChange, fitChanges, renderChanges, type WatchedRun, watchText } from "./changes.ts";
import { isUnanswered, type Report, ReportLog } from "./reports.ts";

const EXAMPLES_PER_RULE = 5;
const MAX_REPORTS = 3;

function watchesOf({ attempt }: Reviewer): WatchedRun[] {
	return attempt.jobs.flatMap((job) => (job.watch as WatchedRun | undefined) ?? []);
}

/** Less those that the user has stopped watching since. */
function rulesIn(reviewer: Reviewer): Entry[] {
	const ids = watchesOf(reviewer).flatMap(({ lessons }) => lessons.map(({ id }) => id));
	return ids.length > 0
		? reviewer.store.liveAndPromoted().filter(({ id, watched }) => watched && ids.includes(id))
		: [];
}

function filesIn(reviewer: Reviewer): FileChange[] {
	const files = watchesOf(reviewer).flatMap((watch) => watch.files);
	return fitChanges(files, Math.min(CHANGES_LIMIT, reviewer.attempt.budget / 2));
}

export function watchDuty(reviewer: Reviewer): Duty {
	const log = new ReportLog(reviewer.store);
	const reportsOn = (id: string): Report[] =>
		log.current().filter(({ lesson, project }) => lesson === id && reviewer.project.names.includes(project));
	let reported = 0;

	const reportBreach = tool({
		name: "report_breach",
		description: watchText("tool"),
		parameters: {
			id: text(),
			file: text(),
			line: { schema: Type.Integer(), read: Number },
			reason: text(watchText("reason")),
		},
		// A report that is dropped is not worth another request, so that is no error.
		run(given) {
			const { job, project } = reviewer;
			const lesson = rulesIn(reviewer).find(({ id }) => given.id.includes(id))?.id;
			if (!lesson) return "Dropped: that rule is not watched.";
			const named = resolve(project.root, given.file);
			const files = filesIn(reviewer).filter(({ path }) => resolve(project.root, path) === named);
			const lines = files.flatMap((file) => file.lines).filter(({ number }) => number === given.line);
			const line = lines.findLast(({ sign }) => sign === "+") ?? lines.find(({ sign, text }) => sign === "-" && text);
			if (!files[0] || !line) return "Dropped: that line is not among the changes.";
			const [file, text] = [files[0].path, line.text.trim()];
			const earlier = reportsOn(lesson).filter((report) => report.file === file && report.text === text);
			if (earlier.some((report) => report.state === "stands" || isUnanswered(report)))
				return "Dropped: the user knows.";
			if (++reported > MAX_REPORTS) return `Dropped: a review has at most ${MAX_REPORTS} reports.`;
			log.append({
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
		},
	});

	const examplesFor = ({ id }: Entry): string[] =>
		reportsOn(id)
			.filter(({ state }) => state === "stands")
			.slice(-EXAMPLES_PER_RULE)
			.map(({ file, text, reason }) => `- ${id}, ${file}: ${text}\n  Reported as: ${reason}`);

	return {
		tools: [reportBreach],
		instructions: () => (rulesIn(reviewer).length > 0 ? watchText("duty") : ""),
		section() {
			const rules = rulesIn(reviewer);
			if (rules.length === 0) return "";
			const stood = rules.flatMap(examplesFor);
			return joinParagraphs(
				joinLines(watchText("rules"), renderItems(rules)),
				stood.length > 0 && joinLines(watchText("stood"), stood),
				watchText("changes"),
				renderChanges(filesIn(reviewer)),
			);
		},
	};
}
