/** The one part of notebooks that every Pi loads. The rest is loaded when a notebook is open. */

import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { realTarget } from "../base/files.ts";
import { lazily } from "../base/package.ts";
import type { Session } from "../core/session.ts";
import { isOff } from "../core/switches.ts";
import { type Notebook, openNotebooks, type Place } from "./layouts.ts";
import type { Notekeeper } from "./notekeeper.ts";

export function placeOf({ ctx, project, settings }: Session): Place {
	const { workbuddyDir } = settings;
	return {
		cwd: realTarget(ctx.cwd),
		root: project.root,
		agentDir: getAgentDir(),
		workbuddyDir,
		trusted: ctx.isProjectTrusted(),
	};
}

/** Looks again at what is open. Gives nothing where no notebook is. */
export async function openNotekeeper(session: Session): Promise<Notekeeper | undefined> {
	let books: Notebook[] = [];
	await session.inBackground(() => {
		if (!isOff(session.situation)) books = openNotebooks(placeOf(session));
	});
	if (books.length > 0) session.notekeeper ??= new (await lazily(() => import("./notekeeper.ts"))).Notekeeper(session);
	if (session.notekeeper) session.notekeeper.books = books;
	return books.length > 0 ? session.notekeeper : undefined;
}
