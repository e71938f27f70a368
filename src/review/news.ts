/**
 * What the user is told about lessons. A notice stores only what happened to which lesson. It is put into words when
 * it is shown, from the store as it is then, so it never offers what has been answered or undone since.
 */

import { truncateToWidth } from "@earendil-works/pi-tui";
import type { Project } from "../base/project.ts";
import { safeText } from "../base/secrets.ts";
import { oneLine } from "../base/strings.ts";
import { appliesTo, type Entry, isPending, isQuestion, isReplaced, isTextPart, scopeName } from "../store/entry.ts";
import { RATING_KEYS, readEntry, textWithout } from "../store/format.ts";
import type { Change, EntryChange } from "../store/history.ts";
import type { Store } from "../store/store.ts";
import { isSameText } from "../text/same-text.ts";

const LEADS = {
	learned: "Learned",
	repeated: "You had to repeat",
	changed: "Changed",
	asked: "In question",
	misled: "This misled Pi",
	ignored: "Pi ignored",
	retired: "Retired",
};

export interface Happening {
	id: string;
	event: keyof typeof LEADS;
	/** Something that was proposed for it was left out. */
	isPartial?: boolean;
}

/** A purge erases prose by these keys. */
export interface Refused {
	text: string;
	reason: string;
}

export type News = Happening | Refused;

/** What fits 80 columns, within Pi's margins. */
const COLUMNS = 78;
const MAX_LESSONS = 5;

/** The form of every notice: what happened, and what the user can do. */
export function twoLines(happened: string, advice: string): string {
	const fit = (line: string, columns: number): string => oneLine(truncateToWidth(oneLine(line), columns, "…"));
	return `${fit(happened, COLUMNS)}\n   ${fit(advice, COLUMNS - 3)}`;
}

/** That a lesson helped, or was found out again, is no news. */
function newsOfStep({ id, file, before, after }: EntryChange): Happening[] {
	if (isTextPart(file) || file === "ARCHIVE.md") return [];
	const [old, now] = [before, after].map((text) => (text === null ? undefined : readEntry(text, file).entry));
	if (now?.amends) return [{ id: now.amends, event: "asked" }];
	if (!now) return old?.amends ? [] : [{ id, event: "retired" }];
	if (!old) return [{ id, event: now.instruction ? "repeated" : "learned" }];
	const counted = (["repeated", "misled", "ignored"] as const).find((key) => (now[key] ?? 0) > (old[key] ?? 0));
	const content = ({ text }: Entry): string => textWithout(text, file, [...RATING_KEYS, "asks", "doubt"]);
	const event = counted ?? (content(now) !== content(old) ? "changed" : isQuestion(now) > isQuestion(old) && "asked");
	return event ? [{ id, event }] : [];
}

/** Each lesson has the weightiest of its events. One that came and went has none. */
export function newsOf(changes: readonly Change[], leftOut: { id: string }[]): News[] {
	const steps = changes.flatMap((change) => change.steps).flatMap(newsOfStep);
	return [...Map.groupBy(steps, ({ id }) => id)].flatMap(([id, own]) => {
		const has = (event: string): boolean => own.some((item) => item.event === event);
		const event = (["retired", ...Object.keys(LEADS)] as Happening["event"][]).find(has);
		const isPartial = leftOut.some((part) => part.id === id);
		return event && !(has("learned") && has("retired")) ? { id, event, isPartial } : [];
	});
}

function adviceOn(lesson: Entry, { id, event, isPartial }: Happening, live: Entry[], project: Project): string {
	const isTwin = (other: Entry): boolean =>
		other.project !== lesson.project && !isPending(other) && isSameText(other.summary, lesson.summary);
	if (event === "retired") return `Bring it back with /hindsight restore ${id}.`;
	if (isPartial) return `Part of it was left out. See why with /hindsight show ${id}.`;
	if (event === "repeated") {
		if (lesson.check && !lesson.enforced) return `To let only you pass its check: /hindsight enforce ${id}`;
		if (!lesson.check && !lesson.watched) return `To hear when a change breaks it: /hindsight watch ${id}`;
	}
	if (event !== "learned") return `See more with /hindsight show ${id}.`;
	if (lesson.project && live.some(isTwin)) return `Another project has it too: /hindsight scope ${id} global`;
	const scope = appliesTo(lesson, project) ? scopeName(lesson) : "its own repository";
	return `For ${scope}. Take it back with /forget ${id}.`;
}

export function tellNews(news: News[], store: Store, project: Project): string[] {
	if (news.length === 0) return [];
	const live = store.readable().flat();
	const told = news.flatMap((item) => {
		if ("reason" in item) return twoLines(`💾 Not saved: ${item.text}`, `Because ${item.reason}. See /hindsight log.`);
		const { id, event } = item;
		const lesson = (event === "retired" ? store.archived() : live).find((entry) => entry.id === id);
		const waits = live.some((one) => (one.amends ?? one.id) === id && isQuestion(one) && appliesTo(one, project));
		if (!lesson || lesson.hash || (event === "asked" && !waits)) return [];
		const lead = isPending(lesson) ? "Proposed" : isReplaced(lesson) ? "Replaced" : LEADS[event];
		const question = "A question about it waits for you in /hindsight pending.";
		const advice = waits ? question : adviceOn(lesson, item, live, project);
		return twoLines(`💾 ${lead}: ${safeText(lesson.summary)}`, advice);
	});
	const more = told.length - MAX_LESSONS;
	return more > 0 ? [...told.slice(0, MAX_LESSONS), `   And ${more} more: /hindsight log`] : told;
}
