/** Which lessons a prompt gets, and why the others near it were left out. */

import type { Project } from "../base/project.ts";
import type { Settings } from "../base/settings.ts";
import { type Entry, strength } from "../store/entry.ts";
import type { Match } from "../text/relevance.ts";
import { subjectTerms } from "../text/terms.ts";
import type { Catalog } from "./catalog.ts";
import { matchEntries, type Similarities } from "./fusion.ts";
import { heldBack } from "./standing.ts";

/** A lesson with less than this share of the best relevance is probably about a neighbouring subject. */
const SHARE_OF_BEST = 0.85;
/** Embeddings raise all lessons on one subject alike, so with them the share has to be higher. */
const SHARE_WITH_MEANING = 0.87;
/** The best match needs a relevance of 1. Any further one needs this much, unless it ties with the best. */
const RUNNER_UP = 1.25;
/** Embeddings always find a nearest lesson, so a search drops those that share no word and score less than this. */
const LEAST_BY_MEANING = 0.3;
const FOLLOW_UP =
	/\b(?:same|again|too|also|as well|likewise|other|another|next|rest|those|these|that one|what about|how about)\b|同样|一样|另一|其他|也|再|同じ|同様|もう一|他の|똑같|같은|다른|나머지/i;

export interface Choice extends Match<Entry> {
	/** Absent for a lesson that is to be shown. */
	leftOut?: string;
}

/** Adds the last subject to a follow-up such as "do the same for the other one". `earlier` is newest first. */
export function withTopic(prompt: string, earlier: () => string[]): string {
	const isVague = (text: string): boolean => text.length < 200 && subjectTerms(text).size <= 2;
	if (!FOLLOW_UP.test(prompt) || !isVague(prompt)) return prompt;
	const topic = earlier().find((text) => subjectTerms(text).size > 0 && !(FOLLOW_UP.test(text) && isVague(text)));
	return topic ? `${topic}\n${prompt}` : prompt;
}

/** Of two equally relevant lessons, the more confident and more recently confirmed one comes first. */
function inOrder(matches: Match<Entry>[]): Match<Entry>[] {
	const rank = (match: Match<Entry>): number => match.relevance * (0.7 + 0.3 * strength(match.item));
	return matches.toSorted((a, b) => rank(b) - rank(a));
}

export function chooseAmong(
	matches: Match<Entry>[],
	project: Project,
	settings: Settings,
	isShown: (entry: Entry) => boolean,
): Choice[] {
	let best = 0;
	let places = settings.maxInjected;
	const reason = ({ item, relevance, similarity }: Match<Entry>): string | undefined => {
		if (relevance < 1) return "too little in common with the prompt";
		const held = heldBack(item, project, settings);
		if (held) return held;
		const share = similarity === undefined ? SHARE_OF_BEST : SHARE_WITH_MEANING;
		if (best && relevance < Math.max(best * share, Math.min(RUNNER_UP, best))) {
			return "less relevant than the best match";
		}
		best = Math.max(best, relevance);
		if (isShown(item)) return "already in the context";
		return places-- > 0 ? undefined : `maxInjected is ${settings.maxInjected}`;
	};
	return inOrder(matches).map((match) => ({ ...match, leftOut: reason(match) }));
}

export function choose(
	catalog: Catalog,
	prompt: string,
	settings: Settings,
	isShown: (entry: Entry) => boolean = () => false,
	similarities?: Similarities,
): Choice[] {
	const matches = matchEntries(catalog, prompt, settings.maxInjected * 2, similarities);
	return chooseAmong(matches, catalog.project, settings, isShown);
}

/** In a search that someone asked for, any shared word is enough, and an id gives that lesson. */
export function search(catalog: Catalog, query: string, limit: number, similarities?: Similarities): Entry[] {
	const named = query
		.split(/[\s,()]+/)
		.slice(0, limit)
		.flatMap((word) => catalog.find(word) ?? []);
	if (named.length > 0) return named;
	const matches = inOrder(matchEntries(catalog, query, limit, similarities))
		.filter((match) => match.terms.length > 0 || match.relevance >= LEAST_BY_MEANING)
		.map((match) => match.item);
	const words = query.trim().toLowerCase();
	const holdsWords = (entry: Entry): boolean =>
		words !== "" && `${entry.summary}\n${entry.detail}`.toLowerCase().includes(words);
	return (matches.length > 0 ? matches : catalog.entries().filter(holdsWords)).slice(0, limit);
}
