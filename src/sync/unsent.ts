import { statSync } from "node:fs";
import { count } from "../base/strings.ts";
import { DAY } from "../base/time.ts";
import type { Entry } from "../store/entry.ts";
import { isRating } from "../store/history.ts";
import type { Store } from "../store/store.ts";
import { differences } from "./report.ts";
import { readSources, toSnapshot } from "./snapshot.ts";
import { baseSnapshot, readState, statePath, syncChanges } from "./state.ts";

const PATIENCE_DAYS = 7;

export function unsentNotice(store: Store, now: number = Date.now()): string | undefined {
	const modified = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? now;
	const { url, base, synced = modified(statePath(store)) } = readState(store);
	if (!url || now - synced < PATIENCE_DAYS * DAY) return undefined;
	const history = store.history.read();
	const all = differences(baseSnapshot(base, syncChanges(history)), toSnapshot(readSources(store)));
	const unsent = all.filter(({ kind }) => kind !== "rated");
	const since = history.filter((change) => change.at > synced && !isRating(change)).reverse();
	const firstChanged = new Map(since.flatMap(({ at, steps }) => steps.map(({ id }) => [id, at])));
	// An edit by hand is in no history, and is at least as old as its file.
	const changed = ({ id, file }: Entry): number => firstChanged.get(id) ?? modified(store.path(file));
	const days = Math.floor((now - unsent.reduce((first, { entry }) => Math.min(first, changed(entry)), now)) / DAY);
	if (days < PATIENCE_DAYS) return undefined;
	return `Changes to ${count(unsent.length, "lesson")} have gone unsent for up to ${days} days. Send them with /hindsight sync.`;
}
