/** Pi trusts a folder with no resources of its own without asking, so the user may not know of its notebook. */

import { dirname } from "node:path";
import { readJson, replaceFile } from "../base/files.ts";
import { pathWithin } from "../base/paths.ts";
import { hash } from "../base/strings.ts";
import type { Session } from "../core/session.ts";
import type { Notebook } from "./layouts.ts";

type Channel = "stderr" | "ui";

/** A notebook is named from the project's root, so that all clones and worktrees share one record. */
function recordPath({ store, project }: Session, book: Notebook): string {
	return store.statePath("announced", `${hash(`${project.name}\n${pathWithin(project.root, book.notes)}`)}.json`);
}

export function recordTold(session: Session, book: Notebook, channel: Channel): void {
	session.store.create();
	replaceFile(recordPath(session, book), JSON.stringify(channel));
}

/** Says once that a repository's notebook is in the prompt. Nobody may have read stderr, so the next UI says it again. */
export function announce(session: Session, book: Notebook): void {
	if (!book.fence) return;
	const channel: Channel = session.ctx.hasUI && !session.isSubagent ? "ui" : "stderr";
	const told = readJson<Channel>(recordPath(session, book));
	if (told === "ui" || told === channel) return;
	session.warn(
		`This project has a notebook in ${dirname(book.notes)}, and its text is now in the agent's system prompt. If you did not write it, read it. To keep it out, start Pi with --no-approve or run /hindsight off.`,
	);
	if (session.mayWrite) recordTold(session, book, channel);
}
