/** `/hindsight` in the TUI: the list, a lesson's details, and a key for each change. */

import { visibleWidth } from "@earendil-works/pi-tui";
import { createMask } from "../../base/secrets.ts";
import { count, oneLine, present } from "../../base/strings.ts";
import { CheckLog } from "../../checks/log.ts";
import { appliesTo, type Entry, isPromoted, isQuestion } from "../../store/entry.ts";
import { type Key, type ListContext, type Row, showList } from "../../tui/list-screen.ts";
import { fitted, plainLine } from "../../tui/parts.ts";
import { editEntry } from "../change.ts";
import { editCheck, setEnforced, tryOut } from "../check.ts";
import { BADGES, details, listedHere, traitsOf } from "../describe.ts";
import type { Invocation } from "../invocation.ts";
import { NO_LESSONS, tally } from "../list.ts";
import { approveKey, titleOf } from "../pending.ts";
import { setWatched } from "../watch.ts";

/** The columns that Pi's list keeps for its arrow and its right edge. */
const LIST_MARGINS = 4;

function keysFor(call: Invocation, entry: Entry): Key[] {
	const { id, check, enforced } = entry;
	const isLive = !isPromoted(entry) && !entry.instruction;
	const keys: (Key | false | undefined)[] = [
		isLive && { key: "ctrl+e", name: "edit", opensDialog: true, run: () => editEntry(call, id) },
		isQuestion(entry) && { key: "ctrl+y", ...approveKey(call, entry) },
		{ key: "ctrl+k", name: "check", opensDialog: true, run: () => editCheck(call, id) },
		check && { key: "ctrl+f", name: enforced ? "unenforce" : "enforce", run: () => setEnforced(call, [id], !enforced) },
		{ key: "ctrl+o", name: entry.watched ? "unwatch" : "watch", run: () => setWatched(call, [id], !entry.watched) },
		{ key: "ctrl+x", name: "forget", run: () => call.curator.forget([id]) },
		isLive && { key: "ctrl+p", name: entry.pinned ? "unpin" : "pin", run: () => call.curator.pin([id], !entry.pinned) },
		isLive && { key: "ctrl+g", name: "scope", run: () => call.curator.scope(id, entry.project !== undefined) },
	];
	return keys.flatMap((key) => key || []);
}

/** A row is the rule and a badge or two. The rest is shown below the list while the row is selected. */
function rowsOf(call: Invocation, entries: Entry[], { theme, columns }: ListContext<undefined>): Row[] {
	const { session } = call;
	const mask = createMask();
	const counts = new CheckLog(session.store).counts();
	const digits = String(entries.length).length;
	return entries.map((entry, index) => {
		const traits = present(!appliesTo(entry, session.project) && BADGES.elsewhere, traitsOf(entry, session).map(mask));
		const badges = traits.filter((trait) => Object.values(BADGES).includes(trait)).slice(0, columns < 80 ? 1 : 2);
		const tail = badges.length > 0 ? `  ${badges.join(", ")}` : "";
		const rule = plainLine(mask(entry.summary));
		const line = `${String(index + 1).padStart(digits)} ${rule}`;
		const width = columns - LIST_MARGINS - tail.length;
		const stopped = counts.get(entry.id)?.stopped;
		const said = entry.repeated && `said ${count(entry.repeated + 1, "time")}`;
		const about = present(entry.id, traits, said, stopped && `stopped ${count(stopped, "time")}`);
		const facts = isQuestion(entry) ? titleOf(entry) : oneLine(about.join(", "));
		return {
			value: entry.id,
			label: fitted(line, width) + theme.fg("dim", tail),
			about: visibleWidth(line) > width ? `${facts}\n${rule}` : facts,
			keywords: [...about, entry.type, entry.summary, entry.detail, entry.when, ...entry.tags].join(" "),
			page: () => details(entry, session),
			keys: keysFor(call, entry),
		};
	});
}

export function browse(call: Invocation): Promise<undefined> {
	// An unreadable file is an error message, not a broken screen.
	call.session.store.live();
	return showList<undefined>(call.session.ctx, (context) => {
		// This brings the footer's count of questions up to date.
		if (context.lastKey) void call.session.inBackground(() => call.features.dispatcher.dispatch());
		const entries = listedHere(call.session, call.has("--all"));
		call.rows.remember(entries);
		// Only the likelier of the two gets a hint, to keep the hints short.
		const hasUndone = context.lastKey === "ctrl+z";
		return {
			title: `Hindsight · ${tally(entries)}`,
			rows: rowsOf(call, entries, context),
			empty: call.session.named(NO_LESSONS),
			named: call.session.named,
			confirmName: "details",
			keys: [
				{ key: "ctrl+t", name: "try", opensDialog: true, run: () => tryOut(call) },
				{ key: "ctrl+z", name: hasUndone ? undefined : "undo", run: () => call.curator.undo() },
				{ key: "ctrl+r", name: hasUndone ? "redo" : undefined, run: () => call.curator.redo() },
			],
		};
	});
}
