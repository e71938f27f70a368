/** What the model is told, and when: in the system prompt, with a prompt, and with a tool's result. */

import { resolve } from "node:path";
import type { ToolResultEvent } from "@earendil-works/pi-coding-agent";
import { describe, tolerate } from "../base/errors.ts";
import { readText, realTarget } from "../base/files.ts";
import { lazily } from "../base/package.ts";
import { expandHome, pathWithin } from "../base/project.ts";
import { maskSecrets } from "../base/secrets.ts";
import { clip, count } from "../base/strings.ts";
import { mark } from "../core/marks.ts";
import type { Session } from "../core/session.ts";
import type { Notekeeper } from "../notebooks/notekeeper.ts";
import {
	BLOCK_TAG,
	escapeTags,
	injectionText,
	renderPart,
	renderWithdrawals,
	type Shown,
	STANDING_BUDGET,
	standingEntries,
	wrapBlock,
} from "../recall/block.ts";
import type { Choice } from "../recall/choose.ts";
import { byRank, type Entry, isPromoted } from "../store/entry.ts";
import { earlierPrompts, shownIn, snapshotIn, textOf } from "../transcript/transcript.ts";

const INSTRUCTIONS_LIMIT = 16_000;
const FILE_TOOLS = ["read", "edit", "write"];

function standingInstructions(session: Session): string {
	const path = session.store.path("INSTRUCTIONS.md");
	try {
		const written = readText(path);
		const text = written ? escapeTags(maskSecrets(written)).trim() : "";
		if (text.length > INSTRUCTIONS_LIMIT)
			session.warn(`${path} is cut at ${INSTRUCTIONS_LIMIT} characters. Shorten it.`);
		return text && `${injectionText("instructions")}\n${clip(text, INSTRUCTIONS_LIMIT)}`;
	} catch (error) {
		session.warn(describe(error));
		return "";
	}
}

/** Our system prompt sections, by tag. Changes go into later messages instead, which keeps the prompt cache whole. */
export function stableSections(session: Session, keeper: Notekeeper | undefined): [tag: string, text: string][] {
	let snapshot = snapshotIn(session);
	if (!snapshot || snapshot.edition !== keeper?.edition) {
		const preferences = renderPart("preferences", standingEntries(session.catalog.entries()).within);
		const text = [standingInstructions(session), preferences].filter(Boolean).join("\n\n");
		snapshot = { text, notes: keeper?.snapshot(), edition: keeper?.edition };
		mark(session.pi, "hindsight-snapshot", snapshot);
	}
	const sections = { [BLOCK_TAG]: snapshot.text, [`${BLOCK_TAG}_notes`]: snapshot.notes ?? "" };
	return Object.entries(sections).filter(([, text]) => text);
}

/** Shown entries that no longer hold. One that moved into the project's own instructions still does. */
function withdrawn({ store, catalog }: Session, shown: Shown): string[] {
	// Nor has an entry in a file that cannot be read just now been taken back.
	const gone = store.isReadable() ? shown.ids().filter((id) => !catalog.find(id)) : [];
	return gone.filter((id) => !store.archived().some((entry) => entry.id === id && isPromoted(entry)));
}

/** The patterns near a prompt. The ranking code is loaded once there is an entry to rank. */
async function weigh(
	session: Session,
	prompt: string,
	isShown: (entry: Entry) => boolean,
): Promise<{ topic: string; choices: Choice[] }> {
	if (session.catalog.entries().length === 0) return { topic: prompt, choices: [] };
	const { choose, withTopic } = await lazily(() => import("../recall/choose.ts"));
	const topic = withTopic(prompt, () => earlierPrompts(session));
	const similarities = await session.similarities(topic);
	return { topic, choices: choose(session.catalog, topic, session.settings, isShown, similarities) };
}

/** The hidden message for a prompt. Mostly there is nothing to say, and it is empty. */
export async function briefPrompt(session: Session, prompt: string, keeper?: Notekeeper): Promise<string> {
	const shown = shownIn(session);
	const standing = standingEntries(session.catalog.entries());
	if (standing.beyond > 0) {
		const excess = count(standing.beyond, "preference or pinned entry is", "preferences and pinned entries are");
		session.warn(
			`${excess} past the budget of ${STANDING_BUDGET} characters, and shown only when relevant. Shorten or /forget some.`,
		);
	}
	const fresh = standing.within.filter((entry) => !shown.has(entry));
	const { topic, choices } = await weigh(session, prompt, (entry) => shown.has(entry) || fresh.includes(entry));
	const patterns = choices.filter((choice) => !choice.leftOut).map((choice) => choice.item);
	const text = wrapBlock([
		keeper?.clock() ?? "",
		renderWithdrawals(withdrawn(session, shown)),
		renderPart("preferences", fresh),
		renderPart("patterns", patterns),
	]);
	session.lastInjection = { prompt: topic, choices, text, later: [] };
	return text;
}

function citing(session: Session, path: string): Entry[] {
	const cited = session.catalog.entries().filter((entry) => entry.files?.length);
	if (cited.length === 0) return [];
	const { root } = session.project;
	const file = pathWithin(root, path);
	const covers = (name: string): boolean => {
		const own = pathWithin(root, name);
		return own === file || Boolean(own && file?.startsWith(`${own}/`));
	};
	return file ? cited.filter((entry) => entry.files?.some(covers)).sort(byRank) : [];
}

/** What to append to a tool's result. `underway` are the blocks given to other results of the same turn. */
export async function briefResult(session: Session, event: ToolResultEvent, underway: string[]): Promise<string> {
	const { catalog, project, settings } = session;
	const given = FILE_TOOLS.includes(event.toolName) && typeof event.input.path === "string" && event.input.path;
	const path =
		given &&
		tolerate(["ENOTDIR", "EACCES", "ELOOP", "ENAMETOOLONG"], () =>
			realTarget(resolve(session.ctx.cwd, expandHome(given.replace(/^@/, "")))),
		);
	const caution = (path && event.toolName === "read" && session.notekeeper?.caution(path)) || "";
	const answers = event.isError
		? (await lazily(() => import("../recall/failures.ts"))).answersTo(textOf(event.content), catalog.entries())
		: [];
	const related = [...new Set([...answers, ...(path ? citing(session, path) : [])])];
	if (related.length === 0) return wrapBlock([caution]);
	const { heldBack } = await lazily(() => import("../recall/choose.ts"));
	const shown = shownIn(session, underway);
	const wanted = related
		.filter((entry) => !heldBack(entry, project, settings))
		.slice(0, settings.maxInjected)
		.filter((entry) => !shown.has(entry));
	const forError = wanted.filter((entry) => answers.includes(entry));
	const forFile = wanted.filter((entry) => !answers.includes(entry));
	return wrapBlock([caution, renderPart("failure", forError), renderPart("file", forFile)]);
}
