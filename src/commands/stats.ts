import { safeText } from "../base/secrets.ts";
import { count, joinLines, sum } from "../base/strings.ts";
import { localDay } from "../base/time.ts";
import { type CheckCounts, CheckLog, describeCounts } from "../checks/log.ts";
import type { Session } from "../core/session.ts";
import { isArmed } from "../recall/standing.ts";
import { costOf, tokensOf } from "../review/log.ts";
import { appliesTo, type Entry, FROM_COMMENT, isTaught } from "../store/entry.ts";
import { TYPES } from "../store/fields.ts";
import { fitted, plainLine } from "../tui/parts.ts";
import { entriesHere, fileAndLine, listedHere } from "./describe.ts";
import type { Command, Features } from "./invocation.ts";

const WEEKS = 4;
const NAMED = 3;
const BAR_COLUMNS = 30;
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
	repeatedByWeek: Counts;
	reviewsByWeek: Counts;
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

function countBy<Item>(items: Item[], keys: readonly string[], keyOf: (item: Item) => string | undefined): Counts {
	const groups = Map.groupBy(items, keyOf);
	return Object.fromEntries(keys.map((key) => [key, groups.get(key)?.length ?? 0]));
}

/** By the day on which each week began, the latest first. */
function byWeek(times: number[]): Counts {
	const weeks = Array.from({ length: WEEKS }, (_, week) => localDay(7 * week + 6));
	return countBy(times.filter(Number.isFinite), weeks, (time) => weeks.find((from) => localDay(0, time) >= from));
}

/** When the user had to say a lesson again. The first time for a rule of theirs in AGENTS.md makes its entry. */
function repeatTimes({ store, project }: Session, all: boolean): number[] {
	const changes = store.history.read();
	const redone = new Set(changes.map(({ redoes }) => redoes));
	const undone = new Set(changes.filter(({ id }) => !redone.has(id)).map(({ undoes }) => undoes));
	const evidence = changes.flatMap(({ id, evidence = [] }) => (undone.has(id) ? [] : evidence));
	const repeats = evidence.flatMap((item) => [...item.matchAll(/^repeated@(\d+) (\S+)$/g)]);
	const byLesson = Map.groupBy(repeats, ([, , id]) => id);
	const entries = [...store.live(), ...store.archived()].filter((entry) => all || appliesTo(entry, project));
	return entries.flatMap(({ id, instruction, repeated = 0, created = "" }) => {
		const times = byLesson.get(id)?.map(([, at]) => Number(at)) ?? [];
		return instruction && repeated > times.length ? [Date.parse(created), ...times] : times;
	});
}

function bandOf({ confidence }: Entry): string | undefined {
	return Object.entries(BANDS).find(([, from]) => confidence >= from)?.[0];
}

function isProven(entry: Entry): boolean {
	return entry.file === "MEMORY.md" && !entry.instruction && entry.confidence >= 0.8 && (entry.helped ?? 0) >= 3;
}

function gather({ session, dispatcher, inbox }: Features, entries: Entry[], all: boolean): Stats {
	const learned = entries.filter((entry) => entry.file === "MEMORY.md" && !entry.instruction);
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
		byConfidence: countBy(learned, Object.keys(BANDS), bandOf),
		learnedByWeek: byWeek(learned.map(({ created = "" }) => Date.parse(created))),
		repeatedByWeek: byWeek(repeatTimes(session, all)),
		reviewsByWeek: byWeek(reviews.map(({ at }) => at)),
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

/** The reviews tell a week without repeats from a week without work. */
function weekly({ reviewsByWeek, learnedByWeek, repeatedByWeek }: Stats): string[] {
	const most = Math.max(BAR_COLUMNS, ...Object.values(repeatedByWeek));
	const rows = Object.entries(repeatedByWeek).flatMap(([week, repeated]) => {
		const amounts = [reviewsByWeek[week] ?? 0, learnedByWeek[week] ?? 0, repeated];
		const columns = [week, ...amounts.map((amount) => String(amount).padStart(8))];
		return sum(amounts) > 0 ? [...columns, "█".repeat(Math.ceil((BAR_COLUMNS * repeated) / most))].join(" ") : [];
	});
	return rows.length > 0 ? ["Week from   Reviews  Learned Repeated", ...rows.reverse()] : [];
}

function names(title: string, entries: Named): string[] {
	const lines = entries.slice(0, NAMED).map(({ id, summary }) => `  ${fitted(plainLine(summary), 56)} ${id}`);
	return entries.length > 0 ? [`${title}: ${entries.length}`, ...lines] : [];
}

export const STATS_COMMAND: Command = {
	name: "stats",
	help: "Whether repeated corrections fall, and the cost",
	flags: ["--all", "--json"],
	run(call) {
		const entries = entriesHere(call.session, call.has("--all")).filter(({ source }) => source !== FROM_COMMENT);
		const stats = gather(call.features, entries, call.has("--all"));
		if (call.has("--json")) return { json: stats };
		const { checks, reports, reviews } = stats;
		const budget = call.session.settings.dailyReviewTokens;
		return joinLines(
			`${count(stats.taught, "lesson")} taught · ${count(stats.checks.stopped, "mistake")} stopped · ${count(stats.repeated, "correction")} repeated`,
			weekly(stats),
			checks.count > 0 && `${count(checks.count, "check")}: ${describeCounts(checks)}`,
			stats.instructions
				.filter((rule) => rule.stopped + rule.overridden > 0)
				.slice(0, NAMED)
				.map((rule) => `  ${plainLine(rule.summary)} (${rule.at}): ${describeCounts(rule)}`),
			reports.count > 0 &&
				`${count(reports.count, "report")} on watched rules: ${reports.fixed} fixed, ${reports.letStand} let stand`,
			names("Often ignored (reword or pin them)", stats.oftenIgnored),
			names("Proven (share them with /hindsight promote)", stats.readyToPromote),
			`${count(reviews.count, "review")} used ${count(reviews.tokens, "token")} and cost $${reviews.cost.toFixed(2)}.`,
			`Today they have used ${reviews.tokensToday.toLocaleString("en-US")} of ${count(budget, "token")}.`,
		);
	},
};
