/** `/hindsight` in the TUI: the list, a lesson's details, and a key for each change. */

import { basename } from "node:path";
import { truncateToWidth } from "@earendil-works/pi-tui";
import { createMask } from "../../base/secrets.ts";
import { oneLine } from "../../base/strings.ts";
import { CheckLog } from "../../checks/log.ts";
import { appliesTo, type Entry, isPromoted, isQuestion } from "../../store/entry.ts";
import { type Key, type Row, showList } from "../../tui/list-screen.ts";
import { editEntry } from "../change.ts";
import { editCheck, setEnforced, tryOut } from "../check.ts";
import { ageOf, details, label, listedHere, traitsOf } from "../describe.ts";
import type { Invocation } from "../invocation.ts";
import { NO_LESSONS, tally } from "../list.ts";
import { setWatched } from "../watch.ts";

function keysFor(call: Invocation, entry: Entry): Key[] {
	const { id } = entry;
	const isLive = !isPromoted(entry) && !entry.instruction;
	const keys: (Key | false | undefined)[] = [
		isLive && { key: "ctrl+e", name: "edit", opensDialog: true, run: () => editEntry(call, id) },
		isQuestion(entry) && { key: "ctrl+y", name: "approve", run: () => call.curator.approve([id]) },
		{ key: "ctrl+k", name: "check", opensDialog: true, run: () => editCheck(call, id) },
		entry.check && { key: "ctrl+f", name: "enforce", run: () => setEnforced(call, [id], !entry.enforced) },
		{ key: "ctrl+o", name: entry.watched ? "unwatch" : "watch", run: () => setWatched(call, [id], !entry.watched) },
		{ key: "ctrl+x", name: "forget", run: () => call.curator.forget([id]) },
		isLive && { key: "ctrl+p", name: "pin", run: () => call.curator.pin([id], !entry.pinned) },
		isLive && { key: "ctrl+g", name: "scope", run: () => call.curator.scope(id, entry.project !== undefined) },
	];
	return keys.flatMap((key) => key || []);
}

function rowsOf(call: Invocation, entries: Entry[]): Row[] {
	const { session } = call;
	const mask = createMask();
	const counts = new CheckLog(session.store).counts();
	const digits = String(entries.length).length;
	return entries.map((entry, index) => {
		const scope = !entry.project
			? "global"
			: appliesTo(entry, session.project)
				? "project"
				: oneLine(basename(entry.project));
		const marks = traitsOf(entry, session, counts.get(entry.id));
		const state = marks.length > 0 ? `(${marks.join(", ")}) ` : "";
		const columns = [
			String(index + 1).padStart(digits),
			label(entry).padStart(7),
			truncateToWidth(scope, 7, "", true),
			ageOf(entry).padStart(4),
		];
		return {
			value: entry.id,
			label: `${columns.join(" ")}  ${state}${oneLine(mask(entry.summary))}`,
			keywords: [scope, state, entry.id, entry.type, entry.summary, entry.detail, entry.when, ...entry.tags].join(" "),
			page: () => details(entry, session),
			keys: keysFor(call, entry),
		};
	});
}

export function browse(call: Invocation): Promise<undefined> {
	// An unreadable file is an error message, not a broken screen.
	call.session.store.live();
	return showList<undefined>(call.session.ctx, ({ lastKey }) => {
		const entries = listedHere(call.session, call.has("--all"));
		call.rows.remember(entries);
		// Only the likelier of the two gets a hint, to keep the hints short.
		const hasUndone = lastKey === "ctrl+z";
		return {
			title: `Hindsight · ${tally(entries)}`,
			rows: rowsOf(call, entries),
			empty: NO_LESSONS,
			confirmName: "details",
			keys: [
				{ key: "ctrl+t", name: "try", opensDialog: true, run: () => tryOut(call) },
				{ key: "ctrl+z", name: hasUndone ? undefined : "undo", run: () => call.curator.undo() },
				{ key: "ctrl+r", name: hasUndone ? "redo" : undefined, run: () => call.curator.redo() },
			],
		};
	});
}
