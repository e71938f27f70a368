import { safeText } from "../base/secrets.ts";
import { clip, count, oneLine, percent, sum } from "../base/strings.ts";
import { DAY, localDay } from "../base/time.ts";
import type { CheckCounts } from "../checks/log.ts";
import { CheckLog, describeCounts } from "../checks/log.ts";
import { isArmed } from "../recall/standing.ts";
import { costOf, tokensOf } from "../review/log.ts";
import type { Entry } from "../store/entry.ts";
import { FROM_COMMENT, isTaught } from "../store/entry.ts";
import { TYPES } from "../store/fields.ts";
import { bar, entriesHere, fileAndLine, listedHere } from "./describe.ts";
import type { Command, Features } from "./invocation.ts";
import { tally } from "./list.ts";

const WEEKS = 4;
const NAMED = 3;
const BANDS = { "80-100%": 0.8, "60-79%": 0.6, "30-59%": 0.3, "under 30%": 0 };

type Counts = Record<string, number>;
type Named = Pick<Entry, "id" | "summary">[];

interface Stats {
	total: number;
	taught: number;
	/** Corrections that the user had to make again. */
	repeated: number;
	byFile: Counts;
	byType: Counts;
	/** These two are of learned lessons: what the user stated is always at 100%. */
	meanConfidence: number | null;
	byConfidence: Counts;
	learnedByWeek: Counts;
	verdicts: Counts;
	checks: CheckCounts & { count: number };
	/** About watched rules. */
	reports: { count: number; fixed: number; letStand: number };
	oftenIgnored: Named;
	readyToPromote: Named;
	/** The checks of the instruction files, the busiest first. */
	instructions: (Named[number] & CheckCounts & { at?: string })[];
	reviews: { count: number; tokens: number; cost: number; tokensToday: number };
}

function countBy(entries: Entry[], keys: readonly string[], keyOf: (entry: Entry) => string | undefined): Counts {
	const groups = Map.groupBy(entries, keyOf);
	return Object.fromEntries(keys.map((key) => [key, groups.get(key)?.length ?? 0]));
}

function isProven(entry: Entry): boolean {
	return entry.file === "MEMORY.md" && !entry.instruction && entry.confidence >= 0.8 && (entry.helped ?? 0) >= 3;
}

function gather({ session, dispatcher, inbox }: Features, entries: Entry[], all: boolean): Stats {
	const learned = entries.filter((entry) => entry.file === "MEMORY.md" && !entry.instruction);
	const weeks = Array.from({ length: WEEKS }, (_, week) => localDay(7 * week + 6));
	const weekOf = (entry: Entry): string | undefined =>
		weeks[Math.floor((Date.now() - Date.parse(entry.created ?? "")) / DAY / 7)];
	const verdicts = (kind: "helped" | "misled" | "ignored"): number => sum(entries.map((entry) => entry[kind] ?? 0));
	const named = (some: Entry[]): Named => some.map(({ id, summary }) => ({ id, summary: safeText(summary) }));
	const reviews = dispatcher.queue.log
		.read()
		.filter((review) => review.model && (all || session.project.names.includes(review.project)));
	const byLesson = new CheckLog(session.store).counts();
	const listed = listedHere(session, all);
	const counts = listed.flatMap(({ id }) => byLesson.get(id) ?? []);
	// This takes note of the lines that are gone by now.
	inbox.unanswered();
	const reports = inbox.log.current().filter(({ project }) => all || session.project.names.includes(project));
	return {
		total: entries.length,
		taught: entries.filter(isTaught).length,
		repeated: sum(entries.map((entry) => entry.repeated ?? 0)),
		byFile: countBy(entries, ["MEMORY.md", "USER.md"], (entry) => entry.file),
		byType: countBy(entries, TYPES, (entry) => entry.type),
		meanConfidence: learned.length > 0 ? sum(learned.map((entry) => entry.confidence)) / learned.length : null,
		byConfidence: countBy(
			learned,
			Object.keys(BANDS),
			(entry) => Object.entries(BANDS).find(([, from]) => entry.confidence >= from)?.[0],
		),
		learnedByWeek: countBy(learned, weeks, weekOf),
		verdicts: { helped: verdicts("helped"), misled: verdicts("misled"), ignored: verdicts("ignored") },
		checks: {
			count: listed.filter(isArmed).length,
			stopped: sum(counts.map((one) => one.stopped)),
			overridden: sum(counts.map((one) => one.overridden)),
		},
		reports: {
			count: reports.length,
			fixed: reports.filter(({ state }) => state === "fixed").length,
			letStand: reports.filter(({ state }) => state === "stands").length,
		},
		oftenIgnored: named(
			entries.filter((entry) => (entry.ignored ?? 0) >= 2).sort((a, b) => (b.ignored ?? 0) - (a.ignored ?? 0)),
		),
		readyToPromote: named(entries.filter(isProven)),
		instructions: listed
			.filter((entry) => entry.location && isArmed(entry))
			.map((entry) => ({
				id: entry.id,
				summary: safeText(entry.summary),
				at: fileAndLine(entry, session),
				stopped: 0,
				overridden: 0,
				...byLesson.get(entry.id),
			}))
			.sort((a, b) => b.stopped - a.stopped),
		reviews: {
			count: reviews.length,
			tokens: tokensOf(reviews),
			cost: costOf(reviews),
			tokensToday: dispatcher.queue.log.tokensToday(),
		},
	};
}

function chart(title: string, counts: Counts): string[] {
	const most = Math.max(...Object.values(counts));
	if (most === 0) return [];
	return Object.entries(counts).map(
		([name, amount], row) => `${(row ? "" : title).padEnd(13)} ${name.padEnd(18)} ${bar(amount / most)} ${amount}`,
	);
}

function names(title: string, entries: Named): string[] {
	const lines = entries.slice(0, NAMED).map(({ id, summary }) => `  ${id} ${clip(oneLine(summary), 56)}`);
	return entries.length > 0 ? [`${title}: ${entries.length}`, ...lines] : [];
}

export const STATS_COMMAND: Command = {
	name: "stats",
	help: "Counts, verdicts and cost",
	flags: ["--all", "--json"],
	run(call) {
		const entries = entriesHere(call.session, call.has("--all")).filter(({ source }) => source !== FROM_COMMENT);
		const stats = gather(call.features, entries, call.has("--all"));
		if (call.has("--json")) return { json: stats };
		const { byFile, meanConfidence, reports, reviews } = stats;
		const budget = call.session.settings.dailyReviewTokens;
		return [
			`${count(stats.taught, "lesson")} taught · ${count(stats.checks.stopped, "mistake")} stopped · ${count(stats.repeated, "correction")} repeated`,
			`${tally(entries)} (USER.md ${byFile["USER.md"]}, MEMORY.md ${byFile["MEMORY.md"]})`,
			`${count(stats.checks.count, "check")}: ${describeCounts(stats.checks)}`,
			...stats.instructions.map((rule) => `  ${rule.at} ${clip(oneLine(rule.summary), 28)}: ${describeCounts(rule)}`),
			...(reports.count > 0
				? [`${count(reports.count, "report")} on watched rules: ${reports.fixed} fixed, ${reports.letStand} let stand`]
				: []),
			...(meanConfidence === null ? [] : [`Mean confidence of learned lessons: ${percent(meanConfidence)}`]),
			...chart("Type", stats.byType),
			...chart("Confidence", stats.byConfidence),
			...chart("Week from", stats.learnedByWeek),
			...chart("Verdicts", stats.verdicts),
			...names("Often ignored (reword or pin them)", stats.oftenIgnored),
			...names("Proven (share them with /hindsight promote)", stats.readyToPromote),
			`${count(reviews.count, "review")}: ${count(reviews.tokens, "token")}, $${reviews.cost.toFixed(4)}`,
			`Today's budget ${bar(Math.min(1, reviews.tokensToday / Math.max(budget, 1)))} ${reviews.tokensToday.toLocaleString("en-US")} of ${count(budget, "token")}`,
		].join("\n");
	},
};
