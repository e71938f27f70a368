/** Stretches of time as people and models write them, on the user's own calendar. */

import { DAY, localDay } from "./time.ts";

/** From `since` up to, and not including, `until`. */
export interface Period {
	since: number;
	until: number;
}

const DAYS_IN: Record<string, number> = { d: 1, w: 7, m: 30, y: 365 };
const LATEST = /^(?:(?:last|past|this) )?(\d{1,4})? ?(d|days?|w|weeks?|mo?|months?|y|years?)$/;
const DAYS_AGO = new Map(Object.entries({ today: 0, yesterday: 1, 今天: 0, 昨天: 1, 今日: 0, 昨日: 1 }));
const NAMED_DAY = /\b(?:today|yesterday|(?:last|past|this) (?:\d+ )?(?:day|week|month)s?)\b|[今昨][天日]/i;

/** A day such as `2026-07-05`, or a month such as `2026-07`. */
function calendarPeriod(text: string): Period | undefined {
	const [year, month, day] = /^\d{4}([-/]\d\d?){1,2}$/.test(text) ? text.split(/[-/]/).map(Number) : [];
	if (!year || !month) return undefined;
	const start = new Date(year, month - 1, day ?? 1);
	if (start.getMonth() !== month - 1) return undefined;
	const end = day ? new Date(year, month - 1, day + 1) : new Date(year, month, 1);
	return { since: start.getTime(), until: end.getTime() };
}

function simplePeriod(text: string): Period | undefined {
	if (text === "") return { since: 0, until: Number.MAX_SAFE_INTEGER };
	if (DAYS_AGO.has(text)) return calendarPeriod(localDay(DAYS_AGO.get(text)));
	const [, amount = "1", unit] = LATEST.exec(text) ?? [];
	if (!unit) return calendarPeriod(text);
	const firstDay = new Date(Date.now() - Number(amount) * (DAYS_IN[unit.charAt(0)] ?? 1) * DAY);
	return { since: firstDay.setHours(0, 0, 0, 0), until: Number.MAX_SAFE_INTEGER };
}

/** Reads `yesterday`, `7d`, `last week`, `2026-07`, `2026-07-05..today` or `2026-07-05..`. Throws for anything else. */
export function parsePeriod(text: string): Period {
	const ends = text
		.normalize("NFKC")
		.toLowerCase()
		.replace(/^\s*since (.*)/, "$1..")
		.split(/\.\.| to /)
		.map((end) => simplePeriod(end.trim()));
	const [first, last] = [ends[0], ends.at(-1)];
	if (first && last && ends.length <= 2 && first.since < last.until) return { since: first.since, until: last.until };
	throw new Error(`"${text}" is not a period. Write today, yesterday, 7d, 2026-07-05 or 2026-07-01..2026-07-05.`);
}

/** The period that a question names, as in "what did we do yesterday?", and the rest of the question. */
export function periodIn(question: string): { period?: Period; rest: string } {
	const named = NAMED_DAY.exec(question)?.[0];
	if (!named || /\d{5}/.test(named)) return { rest: question };
	return { period: parsePeriod(named), rest: question.replace(named, " ") };
}

export function isWithin(time: number, period: Period | undefined): boolean {
	return !period || (time >= period.since && time < period.until);
}
