/**
 * One sync: fetch, merge, push, and only then change the store. A failure before that last step leaves the store
 * untouched, and its lock is never held while git runs.
 */

import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { nanoid } from "nanoid";
import { pick } from "../base/objects.ts";
import { erasePurged } from "../learn/purge.ts";
import type { Origin } from "../store/history.ts";
import type { Store } from "../store/store.ts";
import { type Merge, mergeSnapshots } from "./merge.ts";
import type { Fetched, Remote } from "./remote.ts";
import { headline } from "./report.ts";
import { refuseSecrets } from "./secrets.ts";
import {
	differingFiles,
	holdsEntries,
	keyOf,
	readSources,
	type Snapshot,
	type Sources,
	SYNCED_FILES,
	stepsTo,
	toSnapshot,
	toSources,
} from "./snapshot.ts";
import { type Base, baseSnapshot, hasReached, readState, saveState, syncChanges, toBase, writerName } from "./state.ts";

const ROUNDS = 5;
const ATTEMPTS_KEPT = 3;

export interface Plan {
	base: Snapshot;
	ours: Snapshot;
	theirs: Snapshot;
	merged: Snapshot;
	notices: string[];
	/** This machine has not synced with this URL last. */
	isNewUrl: boolean;
	/** The repository lacks something that it had at the last sync, so its history was rewritten or it is another one. */
	isRewritten: boolean;
	/** The number of files in the repository that are not ours. */
	others: number;
}

export interface Outcome {
	/** Each plan that reached the repository. There are several if the store changed during the sync. */
	plans: Plan[];
	/** What kept the last plan from being applied to the store. */
	stopped?: "declined" | "busy";
}

/** Gives the ids of the changes that it made, or undefined if the store has changed since `sources` were read. */
async function receive(store: Store, origin: Origin, sources: Sources, plan: Plan): Promise<string[] | undefined> {
	const steps = stepsTo(sources, plan.ours, plan.merged);
	if (steps.length === 0) return [];
	const sync = nanoid(10);
	const isApplied = await store.change({ ...origin, sync }, (draft) => {
		if (!isDeepStrictEqual(readSources(store), sources)) return false;
		for (const step of steps) draft.put(step);
		draft.notes.push(`Sync: ${headline(plan.ours, plan.merged)}`);
		return true;
	});
	return isApplied ? store.history.read().flatMap((change) => (change.sync === sync ? change.id : [])) : undefined;
}

/** Pi makes these anew when they are missing, so an empty one counts as missing too. */
const MADE_ANEW: string[] = ["USER.md", "MEMORY.md"];

/** A missing file was lost and not edited, so it counts as unchanged since the last sync. */
function withLostFiles(store: Store, sources: Sources, ours: Snapshot, base: Snapshot): Merge {
	const missing = SYNCED_FILES.filter(
		(file) => !sources[file] && (MADE_ANEW.includes(file) || !existsSync(store.path(file))),
	);
	const ids = new Set(ours.entries.map(({ id }) => id));
	// An undo may have taken a file's last lesson away.
	const lastSteps = new Map(store.history.read().flatMap(({ steps }) => steps.map((step) => [keyOf(step), step])));
	const entries = base.entries.filter(
		(entry) =>
			missing.some((file) => file === entry.file) && !ids.has(entry.id) && lastSteps.get(keyOf(entry))?.after !== null,
	);
	const lost = missing.filter((file) =>
		holdsEntries(file) ? entries.some((entry) => entry.file === file) : base.texts[file],
	);
	const notice = (file: string): string =>
		MADE_ANEW.includes(file)
			? `${file} was missing or empty here, so it comes back. To remove its lessons everywhere, use /forget.`
			: `${file} was missing here, so it comes back. To clear it everywhere, empty it.`;
	return {
		snapshot: { entries: [...ours.entries, ...entries], texts: { ...ours.texts, ...pick(base.texts, lost) } },
		notices: lost.map(notice),
	};
}

/** `approve` sees each plan before anything is sent. The caller lets only one exchange run at a time. */
export async function exchange(
	store: Store,
	remote: Remote,
	origin: Origin,
	approve: (plan: Plan) => Promise<boolean>,
): Promise<Outcome> {
	const state = readState(store);
	const adopt = (base: Base): void =>
		saveState(store, Object.assign(state, { url: remote.url, base, attempts: [], synced: Date.now() }));

	/** Gives the base that holds once the repository has the plan, or undefined if another machine pushed first. */
	const send = async (fetched: Fetched, plan: Plan, included: string[]): Promise<Base | undefined> => {
		if (differingFiles(plan.theirs, plan.merged).length === 0) return toBase(plan.ours, fetched.clock, included);
		// Under the old name, this push would vouch for earlier ones that the repository has lost.
		if (plan.isRewritten) state.seed = nanoid();
		const writer = writerName(store, state);
		state.pushes = Math.max(state.pushes, fetched.clock[writer] ?? 0) + 1;
		const base = toBase(plan.ours, { ...fetched.clock, [writer]: state.pushes }, included);
		state.attempts = [...state.attempts, { writer, base }].slice(-ATTEMPTS_KEPT);
		saveState(store, state);
		return (await fetched.push(toSources(plan.merged), base.clock)) ? base : undefined;
	};

	const plans: Plan[] = [];
	for (let round = 0; round < ROUNDS; round++) {
		const fetched = await remote.fetch();
		const { sources, changes } = await store.change({}, () => ({
			sources: readSources(store),
			changes: syncChanges(store.history.read()),
		}));
		const arrived = state.attempts.find(({ writer, base }) => fetched.clock[writer] === base.clock[writer]);
		const last = arrived?.base ?? state.base;
		const isAncestor = last !== undefined && hasReached(fetched.clock, last.clock);
		const [ours, theirs] = [toSnapshot(sources), toSnapshot(fetched.sources)];
		const common = baseSnapshot(last, changes);
		const whole = withLostFiles(store, sources, ours, common);
		const { snapshot, notices } = mergeSnapshots({ base: common, ours: whole.snapshot, theirs, isAncestor });
		const plan: Plan = {
			base: common,
			ours,
			theirs,
			merged: snapshot,
			notices: [...whole.notices, ...notices],
			others: fetched.others,
			isNewUrl: state.url !== remote.url,
			isRewritten: !isAncestor && Object.keys(last?.clock ?? {}).length > 0,
		};
		refuseSecrets(store, sources, snapshot, theirs);
		if (!(await approve(plan))) return { plans, stopped: "declined" };
		// The attempt that arrived must not be pushed out of the list by new ones.
		if (arrived) adopt(arrived.base);

		const included = changes.map(({ id }) => id);
		const base = await send(fetched, plan, included);
		if (!base) continue;
		adopt(base);
		plans.push(plan);
		const received = await receive(store, origin, sources, plan);
		if (!received) continue;
		adopt(toBase(plan.merged, base.clock, [...included, ...received]));
		await erasePurged(store);
		return { plans };
	}
	return { plans, stopped: "busy" };
}
