/** What the model is told, and when: in the system prompt, with a prompt, and with a tool's result. */

import { resolve } from "node:path";
import type { ToolResultEvent } from "@earendil-works/pi-coding-agent";
import { realTarget } from "../base/files.ts";
import { expandHome, pathWithin } from "../base/project.ts";
import { count } from "../base/text.ts";
import { renderPart, renderWithdrawals, STANDING_BUDGET, standingEntries, wrapBlock } from "../recall/block.ts";
import { choose, heldBack, withTopic } from "../recall/choose.ts";
import { byRank, type Entry } from "../store/entry.ts";
import { mark } from "./marks.ts";
import type { Session } from "./session.ts";
import { earlierPrompts, shownIn, snapshotIn, textOf } from "./transcript.ts";

const FILE_TOOLS = ["read", "edit", "write"];

/** The system prompt section. Changes go into later messages instead, which keeps the prompt cache whole. */
export function stableSection(session: Session): string {
	const kept = snapshotIn(session);
	if (kept) return kept.text;
	const text = renderPart("preferences", standingEntries(session.catalog.entries()).within);
	mark(session.pi, "hindsight-snapshot", { text });
	return text;
}

/** The hidden message for a prompt. Mostly there is nothing to say, and it is empty. */
export function briefPrompt(session: Session, prompt: string): string {
	const { catalog, settings } = session;
	const shown = shownIn(session);
	const standing = standingEntries(catalog.entries());
	if (standing.beyond > 0) {
		const excess = count(standing.beyond, "preference or pinned entry is", "preferences and pinned entries are");
		session.warn(
			`${excess} past the budget of ${STANDING_BUDGET} characters, and shown only when relevant. Shorten or /forget some.`,
		);
	}
	const fresh = standing.within.filter((entry) => !shown.has(entry));
	// An entry in a file that cannot be read just now has not been taken back.
	const gone = session.store.isReadable() ? shown.ids().filter((id) => !catalog.find(id)) : [];
	const topic = withTopic(prompt, () => earlierPrompts(session));
	const choices = choose(catalog, topic, settings, (entry) => shown.has(entry) || fresh.includes(entry));
	const patterns = choices.filter((choice) => !choice.leftOut).map((choice) => choice.document);
	const text = wrapBlock([renderWithdrawals(gone), renderPart("preferences", fresh), renderPart("patterns", patterns)]);
	session.lastInjection = { prompt, choices, text };
	return text;
}

function citing(session: Session, path: string): Entry[] {
	const cited = session.catalog.entries().filter((entry) => entry.files?.length);
	if (cited.length === 0) return [];
	const { root } = session.project;
	const file = pathWithin(root, realTarget(resolve(session.ctx.cwd, expandHome(path.replace(/^@/, "")))));
	const covers = (name: string): boolean => {
		const own = pathWithin(root, name);
		return own === file || Boolean(own && file?.startsWith(`${own}/`));
	};
	return file ? cited.filter((entry) => entry.files?.some(covers)).sort(byRank) : [];
}

/** What to append to a tool's result. `underway` are the blocks given to other results of the same turn. */
export async function briefResult(session: Session, event: ToolResultEvent, underway: string[]): Promise<string> {
	const { catalog, project, settings } = session;
	const path = FILE_TOOLS.includes(event.toolName) && typeof event.input.path === "string" && event.input.path;
	const answers = event.isError
		? (await import("../recall/failures.ts")).answersTo(textOf(event.content), catalog.entries())
		: [];
	const related = [...new Set([...answers, ...(path ? citing(session, path) : [])])];
	if (related.length === 0) return "";
	const shown = shownIn(session, underway);
	const wanted = related
		.filter((entry) => !heldBack(entry, project, settings))
		.slice(0, settings.maxInjected)
		.filter((entry) => !shown.has(entry));
	const [forError = [], forFile = []] = [true, false].map((side) =>
		wanted.filter((entry) => answers.includes(entry) === side),
	);
	return wrapBlock([renderPart("failure", forError), renderPart("file", forFile)]);
}
