/** `/hindsight search`, which looks through lessons, or with `--sessions` through past sessions. */

import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { count } from "../base/strings.ts";
import { timestamp } from "../base/time.ts";
import type { Answer, Command, Invocation } from "../commands/invocation.ts";
import { searchLessons } from "../commands/list.ts";
import { readQuestion } from "../recall/question.ts";
import { remarksOn } from "./answer.ts";
import { excerptOf, renderExcerpt } from "./excerpts.ts";
import type { Results } from "./past.ts";
import type { PastSessions } from "./past-sessions.ts";
import { pickSession, withProgress } from "./screen.ts";

const PRINTED_RESULTS = 10;
const LISTED_RESULTS = 30;
const EXCERPT_ROOM = 1200;
const REFERENCE_ROOM = 6000;
const WHEN = /(?:^|\s)when:(\S*)/;

function printed(call: Invocation, results: Results): Answer {
	const room = results.kind === "reference" ? REFERENCE_ROOM : EXCERPT_ROOM;
	const excerpts = results.hits.map((hit) => excerptOf(hit, results, room));
	if (call.has("--json")) {
		const { sessions, unread, backTo, skipped } = results;
		const dated = <T extends { at: number }>(item: T): object => ({ ...item, at: timestamp(item.at) });
		const found = excerpts.map((excerpt) => dated({ ...excerpt, lines: excerpt.lines.map(dated) }));
		return { json: { excerpts: found, sessions, unread, backTo: backTo && timestamp(backTo), skipped } };
	}
	const heading = excerpts.length > 0 ? `${count(excerpts.length, "match", "matches")}.` : "No past session matches.";
	const texts = excerpts.map(
		(excerpt) => `${renderExcerpt(excerpt, call.has("--all"))}\npi --session ${excerpt.session}`,
	);
	return { verbatim: [[heading, ...remarksOn(results)].join(" "), ...texts].join("\n\n") };
}

async function searchSessions(call: Invocation, history: PastSessions): Promise<Answer> {
	// It is taken first, because any event binds the session to a context that cannot switch sessions.
	const ctx = call.session.ctx as ExtensionCommandContext;
	const question = readQuestion(call.text.replace(WHEN, " ").trim(), WHEN.exec(call.text)?.[1]);
	const isTui = ctx.mode === "tui";
	const isListed = isTui && !call.has("--json");
	const search = { ...question, allProjects: call.has("--all"), limit: isListed ? LISTED_RESULTS : PRINTED_RESULTS };
	const results = isTui
		? await withProgress(ctx, (progress) => history.search({ ...search, ...progress }))
		: await history.search(search);
	if (!results) return "The search was cancelled.";
	return isListed && results.hits.length > 0 ? pickSession(call, ctx, results) : printed(call, results);
}

export function searchCommand(history: PastSessions): Command {
	return {
		name: "search",
		args: "<words>",
		help: "Find lessons. --sessions looks in past sessions, and takes when:yesterday or when:7d",
		flags: ["--json", "--sessions", "--all"],
		run(call) {
			if (call.has("--sessions")) return searchSessions(call, history);
			if (call.has("--all")) throw new Error("--all goes with --sessions. For all lessons, run /hindsight list --all.");
			return searchLessons(call);
		},
	};
}
