/** Reports in the user's Pi: it shows them, takes the answers, and passes the unanswered ones to the agent. */

import { basename, join } from "node:path";
import { readBytes } from "../base/files.ts";
import { isRunning } from "../base/processes.ts";
import { askToRemove, cleanReason } from "../learn/questions.ts";
import { escapeTags } from "../recall/block.ts";
import { twoLines } from "../review/news.ts";
import { Feature } from "../transcript/feature.ts";
import { shownLine, watchText } from "./changes.ts";
import { watchedRules } from "./recorder.ts";
import { isUnanswered, type Report, ReportLog } from "./reports.ts";

const STOOD_IN_A_ROW = 3;
const RECENT_REPORTS = 20;

export class Inbox extends Feature {
	readonly log = new ReportLog(this.session.store);

	register(): void {
		const { session } = this;
		session.on("before_agent_start", () => {
			const reports = session.switches.inject ? this.unanswered() : [];
			if (reports.length === 0) return undefined;
			this.log.move(reports, "passed");
			return { message: this.#message("passed on", reports) };
		});
	}

	/** Those about the work of another Pi are left to it, for as long as it is open. */
	#own(): Report[] {
		const { session } = this;
		const reports = this.log.current().filter(({ root }) => root === session.project.root);
		if (reports.length === 0 || !session.mayWrite || session.unattended) return [];
		const watched = watchedRules(session).map(({ id }) => id);
		return reports
			.filter((report) => watched.includes(report.lesson) && (isUnanswered(report) || report.state === "passed"))
			.filter((report) => report.session === session.id || report.pid === process.pid || !isRunning(report.pid))
			.slice(-RECENT_REPORTS);
	}

	/** The report with the number that its line has now. Undefined once the line is gone, or a removed one is back. */
	#located(report: Report): Report | undefined {
		const lines = readBytes(join(report.root, report.file))?.toString().split("\n") ?? [];
		const start = report.text.split(/\[secret\]|…/)[0] ?? "";
		const isIt = (line: string): boolean =>
			line.includes(start) && shownLine(line, this.transcript.mask).trim() === report.text;
		const [line] = lines
			.flatMap((text, at) => (isIt(text) ? at + 1 : []))
			.sort((a, b) => Math.abs(a - report.line) - Math.abs(b - report.line));
		if (report.isRemoval) return line === report.line ? undefined : report;
		return line ? { ...report, line } : undefined;
	}

	/** It also counts as fixed those whose line is gone. */
	unanswered(): Report[] {
		return this.#own().flatMap((report) => {
			const located = this.#located(report);
			if (!located) this.log.move([report], "fixed");
			return located && isUnanswered(located) ? located : [];
		});
	}

	#ruleOf({ lesson }: Report): string {
		const rule = watchedRules(this.session).find(({ id }) => id === lesson)?.summary ?? lesson;
		return cleanReason(this.transcript.mask(rule));
	}

	describe(report: Report): string {
		const { file, line, reason } = report;
		return `${file}:${line} goes against "${this.#ruleOf(report)}": ${this.transcript.mask(reason)}.`;
	}

	/** Shows the new ones, and gives the number that wait for an answer. */
	announce(tell: (text: string) => void): number {
		const own = this.#own();
		if (!own.some(({ state }) => state === "new")) return own.filter(isUnanswered).length;
		const waiting = this.unanswered();
		const fresh = waiting.filter(({ state }) => state === "new");
		this.log.move(fresh, "open");
		const way = this.session.ctx.mode === "tui" ? "Alt+H" : "/hindsight reports";
		const notices = fresh.map((report) =>
			twoLines(
				`👀 ${basename(report.file)}:${report.line} goes against: ${this.#ruleOf(report)}`,
				`${way} to fix or let stand: ${this.transcript.mask(report.reason)}`,
			),
		);
		if (fresh.length > 0) tell(notices.join("\n"));
		return waiting.length;
	}

	#message(heading: string, reports: Report[]): { customType: string; content: string; display: boolean } {
		const lines = reports.map((report) => escapeTags(`- ${this.describe(report)}`));
		return { customType: "hindsight-reports", content: [watchText(heading), ...lines].join("\n"), display: false };
	}

	/** The one place where we start a run, and only the user's answer leads here. */
	fix(reports: Report[]): void {
		this.log.move(reports, "fixed");
		this.session.pi.sendMessage(this.#message("fix", reports), { triggerTurn: true, deliverAs: "followUp" });
	}

	/** Gives what the user is told. */
	async letStand(report: Report): Promise<string> {
		const { store, origin } = this.session;
		this.log.move([report], "stands");
		const done = `${report.file}:${report.line} stands, and is not reported again.`;
		return store.change(origin, (draft) => {
			const rule = store.live().find(({ id }) => id === report.lesson);
			const since = Date.parse(rule?.answered ?? "") || 0;
			const latest = this.log
				.current()
				.filter((other) => other.lesson === rule?.id && other.at > since && !isUnanswered(other));
			const inARow = latest.length - 1 - latest.findLastIndex(({ state }) => state !== "stands");
			if (rule && inARow >= STOOD_IN_A_ROW)
				askToRemove(rule, "unwatching", `you let ${inARow} reports in a row stand`, draft);
			return `${done}\n${draft.account}`.trim();
		});
	}
}
