/** What the model is told, and when: in the system prompt, with a prompt, and with a tool's result. */

import type { ToolResultEvent } from "@earendil-works/pi-coding-agent";
import { describe } from "../base/errors.ts";
import { readStoreText } from "../base/legacy-encodings.ts";
import { lazily } from "../base/package.ts";
import { isRepository } from "../base/project.ts";
import { safeText } from "../base/secrets.ts";
import { clip, count, joinLines, joinParagraphs } from "../base/strings.ts";
import { mark } from "../core/marks.ts";
import type { Session } from "../core/session.ts";
import {
	BLOCK_TAG,
	escapeLabels,
	escapeTags,
	injectionText,
	renderLessons,
	renderList,
	renderPart,
	renderWithdrawals,
	type Shown,
	STANDING_BUDGET,
	standingEntries,
	wrapBlock,
} from "../recall/block.ts";
import type { Choice } from "../recall/choose.ts";
import { citesOf } from "../recall/cited.ts";
import { heldBack, standingList } from "../recall/standing.ts";
import { appliesTo, type Entry } from "../store/entry.ts";
import type { Transcript } from "../transcript/transcript.ts";
import { textOf } from "../transcript/turns.ts";
import { lessonsOn, pathsOf } from "./file-lessons.ts";

const INSTRUCTIONS_LIMIT = 16_000;

/** What the open notebooks add to a briefing. It is implemented in notebooks/. */
export interface NotesBriefing {
	/** Text for the system prompt. It is rendered again only when `edition` changes, which keeps the prompt cache. */
	systemSection(): { edition: string; render(): string };
	/** A line to send with every prompt. */
	timeLine(): string;
	/** A line to add to a file that the agent has read. */
	ageWarning(path: string): string;
}

function standingInstructions(session: Session): string {
	const path = session.store.path("INSTRUCTIONS.md");
	try {
		const written = readStoreText(path);
		const text = written ? escapeLabels(escapeTags(safeText(written))).trim() : "";
		if (text.length > INSTRUCTIONS_LIMIT)
			session.warn(`${path} is cut at ${INSTRUCTIONS_LIMIT} characters. Shorten it.`);
		return text && `${injectionText("instructions")}\n${clip(text, INSTRUCTIONS_LIMIT)}`;
	} catch (error) {
		session.warn(describe(error));
		return "";
	}
}

/** Our system prompt sections, by tag. Changes go into later messages instead, which keeps the prompt cache whole. */
export function stableSections(
	session: Session,
	transcript: Transcript,
	notes?: NotesBriefing,
): [tag: string, text: string][] {
	const notesSection = notes?.systemSection();
	// When Pi loads a promoted lesson its own sections change, so the list can drop that lesson at no further cost.
	const loaded = session.catalog.promoted().filter(({ id }) => !session.catalog.unloaded.has(id));
	const edition = joinLines(notesSection?.edition, ...loaded.map(({ id }) => id)) || undefined;
	let snapshot = transcript.snapshot();
	if (!snapshot || snapshot.edition !== edition) {
		const preferences = renderPart("preferences", standingEntries(session.catalog.entries()).within);
		const { within, quoted, beyond } = standingList(session.catalog.entries(), session.project, session.settings);
		const recall = session.toolName("recall");
		const more = within.length > 0 && beyond > 0 && injectionText("more", { count: beyond, recall });
		const text = joinParagraphs(standingInstructions(session), preferences, renderList(within, quoted, recall), more);
		snapshot = { text, notes: notesSection?.render() ?? "", edition };
		mark(session.pi, "hindsight-snapshot", snapshot);
	}
	const sections = { [BLOCK_TAG]: snapshot.text, [`${BLOCK_TAG}_notes`]: snapshot.notes ?? "" };
	return Object.entries(sections).filter(([, text]) => text);
}

/** The shown lessons that no longer hold. One that moved into the project's own instructions still does. */
function withdrawn({ store, catalog }: Session, shown: Shown): string[] {
	// While a file cannot be read its lessons are missing, but nobody has taken them back.
	if (!store.isReadable()) return [];
	const promoted = new Set(catalog.promoted().map(({ id }) => id));
	// A repository that was visited before the session was resumed is not in the catalog, but its lessons still hold.
	const isBelow = (id: string): boolean =>
		!isRepository(catalog.project) &&
		store.live().some((entry) => entry.id === id && !appliesTo(entry, catalog.project) && citesOf(entry).length > 0);
	return shown.ids().filter((id) => !promoted.has(id) && !catalog.find(id) && !isBelow(id));
}

export interface PromptBriefing {
	/** The text that was ranked: the prompt, and for a follow-up the prompt before it. */
	topic: string;
	choices: Choice[];
	/** The hidden message. Mostly there is nothing to say, and it is empty. */
	text: string;
}

/** The ranking code is loaded only once there is a lesson to rank. */
async function rank(
	session: Session,
	transcript: Transcript,
	prompt: string,
	isShown: (entry: Entry) => boolean,
): Promise<Omit<PromptBriefing, "text">> {
	if (session.catalog.entries().length === 0) return { topic: prompt, choices: [] };
	const { choose, withTopic } = await lazily(() => import("../recall/choose.ts"));
	const topic = withTopic(prompt, () => transcript.recentPrompts());
	const similarities = await session.similarities(topic);
	return { topic, choices: choose(session.catalog, topic, session.settings, isShown, similarities) };
}

export async function briefPrompt(
	session: Session,
	transcript: Transcript,
	prompt: string,
	notes?: NotesBriefing,
): Promise<PromptBriefing> {
	const shown = transcript.shown();
	const standing = standingEntries(session.catalog.entries());
	if (standing.beyond > 0) {
		const excess = count(standing.beyond, "preference or pinned lesson is", "preferences and pinned lessons are");
		session.warn(
			`${excess} past the budget of ${STANDING_BUDGET} characters, and not always shown in full. Shorten or /forget some.`,
		);
	}
	const fresh = standing.within.filter((entry) => !shown.has(entry));
	const list = standingList(session.catalog.entries(), session.project, session.settings);
	const addsNothing = (entry: Entry): boolean => !entry.detail && !entry.quote && shown.hasSummary(entry);
	const isKnown = (entry: Entry): boolean => shown.has(entry) || fresh.includes(entry) || addsNothing(entry);
	const { topic, choices } = await rank(session, transcript, prompt, isKnown);
	const relevant = choices.filter((choice) => !choice.leftOut).map((choice) => choice.item);
	const news = list.within.filter((entry) => !shown.hasSummary(entry) && !relevant.includes(entry));
	const text = wrapBlock(
		notes?.timeLine(),
		renderWithdrawals(withdrawn(session, shown)),
		renderPart("preferences", fresh),
		renderList(news, list.quoted, session.toolName("recall")),
		renderLessons("lessons", relevant),
	);
	return { topic, choices, text };
}

/** What to append to a tool's result. */
export async function briefResult(
	session: Session,
	event: ToolResultEvent,
	shownNow: () => Shown,
	notes?: NotesBriefing,
): Promise<string> {
	const { catalog, project, settings } = session;
	const paths = pathsOf(session, event.toolName, event.input);
	const warnings = notes && event.toolName === "read" ? paths.map((path) => notes.ageWarning(path)) : [];
	const answers = event.isError
		? (await lazily(() => import("../recall/failures.ts"))).answersTo(textOf(event.content), catalog.entries())
		: [];
	const usable = answers.filter((entry) => !heldBack(entry, project, settings));
	const related = [...new Set([...usable, ...lessonsOn(session, paths)])];
	if (related.length === 0) return wrapBlock(warnings);
	const shown = shownNow();
	const wanted = related.slice(0, settings.maxInjected).filter((entry) => !shown.has(entry));
	const forError = wanted.filter((entry) => answers.includes(entry));
	const forFile = wanted.filter((entry) => !answers.includes(entry));
	return wrapBlock(warnings, renderLessons("failure", forError), renderLessons("file", forFile));
}
