import { matchesKey } from "@earendil-works/pi-tui";
import { HEARTBEAT_MS, Lock } from "../base/lock.ts";
import { clip, count, joinLines, oneLine } from "../base/strings.ts";
import { type Command, type Invocation, UNCHANGED } from "../commands/invocation.ts";
import type { Entry } from "../store/entry.ts";
import type { Store } from "../store/store.ts";
import { exchange, type Outcome, type Plan } from "./exchange.ts";
import { applyResolution, planResolution, type Resolution } from "./markers.ts";
import { fetchRepository, removeCopies } from "./remote.ts";
import { details, differences, headline } from "./report.ts";
import { differingFiles, keyOf, type Snapshot } from "./snapshot.ts";
import { deleteState, readState } from "./state.ts";
import { parseUrl, shownUrl } from "./url.ts";

const NOT_SET_UP =
	"Sync is not set up. Create a private git repository, then run /hindsight sync <git url> on each machine.";
const PURGE_WARNING =
	"A purge does not reach git's history: what was sent before stays in the repository's old commits.";
/** If more lessons than this vanish without a record, or all of a file's, it may be a mistake, so the user is asked. */
const DELETIONS_UNASKED = 10;
const STATUS_KEY = "hindsight-sync";

async function withSyncLock<T>(store: Store, action: () => Promise<T> | T): Promise<T> {
	const lock = new Lock(store.statePath("locks", "sync"));
	if (!lock.tryTake()) throw new Error("Another sync is running. Try again when it has finished.");
	const heartbeat = setInterval(() => lock.touch(), HEARTBEAT_MS);
	try {
		return await action();
	} finally {
		clearInterval(heartbeat);
		lock.release();
	}
}

async function resolveConflicts(call: Invocation, resolution: Resolution): Promise<string> {
	const { session } = call;
	const { files, ours, merged, notices } = resolution;
	// A conflict in the settings turns writing off, and must not bar its own repair.
	if (!files.includes("config.json") || session.mode !== "on" || session.paused) session.requireWritable();

	const names = new Intl.ListFormat("en").format(files);
	const preview = [`From the other side: ${headline(ours, merged)}.`, ...details(ours, merged), ...notices];
	if (!(await call.confirm(`Resolve the merge conflict in ${names}?`, preview.join("\n")))) return UNCHANGED;
	await applyResolution(session.store, session.origin, resolution);
	const next = "No git command was run, so finish the merge in your own repository, starting with git add.";
	return [`Resolved the merge conflict in ${names}. /hindsight undo reverts it.`, ...preview, next].join("\n");
}

function setupPreview({ ours, theirs, merged, notices, others }: Plan): string {
	return joinLines(
		`Sends: ${headline(theirs, merged)}.`,
		`Receives: ${headline(ours, merged)}.`,
		details(ours, merged),
		notices,
		others > 0 && `The repository also holds ${count(others, "other file")}, which sync leaves alone.`,
		"The lessons of every project travel, with your quoted words, your preferences, the archive, REVIEW.md, INSTRUCTIONS.md and PROJECTS.md. Settings and state/ stay here.",
		`Whoever can read the repository can read them, so keep it private. ${PURGE_WARNING}`,
	);
}

function deletions(from: Snapshot, to: Snapshot): Entry[] {
	return differences(from, to).flatMap(({ kind, entry }) =>
		kind === "deleted" && entry.file !== "ARCHIVE.md" ? entry : [],
	);
}

function deletionQuestion({ base, ours, theirs, merged }: Plan): [string, string] | undefined {
	const [here, there] = [deletions(ours, merged), deletions(theirs, merged)];
	const all = [...here, ...there];
	const kept = new Set(merged.entries.map(keyOf));
	const losesAll = ({ file }: Entry): boolean => !base.entries.some((old) => old.file === file && kept.has(keyOf(old)));
	if (all.length <= DELETIONS_UNASKED && !all.some(losesAll)) return undefined;
	const effects = joinLines(
		there.length > 0 && `Your other machines would lose ${there.length} that the files here no longer have.`,
		here.length > 0 && `This machine would lose ${here.length} that the repository no longer has.`,
		"None is in the archive. To keep them, run /hindsight sync off, and then give the URL again.",
		all.map(({ file, summary }) => `  ${file}: ${clip(oneLine(summary), 80)}`),
	);
	return [`Delete ${count(all.length, "lesson")}?`, effects];
}

/** A question is asked once, though another machine's push makes for a second plan. */
function approver(call: Invocation, url: string): (plan: Plan) => Promise<boolean> {
	const agreed = new Set<string>();
	return async (plan) => {
		const setup: [string, string] | false = plan.isNewUrl && [`Sync with ${shownUrl(url)}?`, setupPreview(plan)];
		for (const [title, text] of [setup, deletionQuestion(plan)].filter((question) => Array.isArray(question))) {
			if (!agreed.has(title) && !(await call.confirm(title, text))) return false;
			agreed.add(title);
		}
		return true;
	};
}

function describeOutcome(url: string, { plans, stopped }: Outcome): string {
	const last = plans.at(-1);
	const sent = plans.map(({ theirs, merged }) => headline(theirs, merged)).filter((text) => text !== "nothing");
	const unsent = sent.length > 0 ? "This machine's changes were sent, but nothing was changed here." : UNCHANGED;
	if (stopped === "busy")
		throw new Error(`The repository or the store kept changing. ${unsent} Try again in a minute.`);
	if (stopped || !last) return unsent;
	const hasReceived = differingFiles(last.ours, last.merged).length > 0;
	if (!hasReceived && sent.length === 0) return `Already in sync with ${shownUrl(url)}.`;
	const hasPurge = plans
		.flatMap(({ ours, theirs, merged }) => [...differences(ours, merged), ...differences(theirs, merged)])
		.some(({ kind }) => kind === "purged");
	return joinLines(
		`Synced with ${shownUrl(url)}.`,
		plans.some((plan) => plan.isRewritten && !plan.isNewUrl) &&
			"The repository had lost part of its history. The two were joined anew, and what it lacked was sent again.",
		`Sent: ${sent.join("; then ") || "nothing"}.`,
		`Received: ${headline(last.ours, last.merged)}.`,
		details(last.ours, last.merged),
		[...new Set(plans.flatMap((plan) => plan.notices))],
		(hasPurge || plans.some((plan) => plan.isNewUrl)) && PURGE_WARNING,
		hasReceived && "/hindsight undo takes back what was received, until the next sync.",
	);
}

async function syncWith(call: Invocation, url: string): Promise<string | undefined> {
	const { session } = call;
	const { store, ctx } = session;
	const folder = store.statePath("sync", "git");
	const stopper = new AbortController();
	const remote = { url, fetch: () => fetchRepository(url, folder, stopper.signal) };
	// Pi gives a command no signal, so it listens for itself.
	const listeners = [
		session.pi.on("session_shutdown", () => stopper.abort()),
		ctx.ui.onTerminalInput((key) => void (matchesKey(key, "escape") && stopper.abort())),
	];
	ctx.ui.setStatus(STATUS_KEY, ctx.mode === "tui" ? "syncing lessons… Escape stops it" : "syncing lessons…");
	try {
		return describeOutcome(url, await exchange(store, remote, session.origin, approver(call, url)));
	} catch (error) {
		if (!stopper.signal.aborted) throw error;
		return session.closed ? undefined : "The sync was stopped. Your lessons are as they were.";
	} finally {
		// An older Pi gives no way to remove a handler.
		for (const remove of listeners) remove?.();
		removeCopies(folder);
		if (!session.closed) ctx.ui.setStatus(STATUS_KEY, undefined);
	}
}

function turnOff(store: Store): string {
	const { url } = readState(store);
	deleteState(store);
	if (!url) return NOT_SET_UP;
	return `This machine no longer syncs with ${shownUrl(url)}. Its lessons and the repository stay as they are.`;
}

async function sync(call: Invocation): Promise<string | undefined> {
	const { session, text } = call;
	const { store } = session;
	const resolution = text === "off" ? undefined : planResolution(store);
	if (resolution) {
		const answer = await resolveConflicts(call, resolution);
		return text || readState(store).url ? `${answer}\nNothing was exchanged. Run the command again for that.` : answer;
	}
	session.requireWritable();
	return withSyncLock(store, () => {
		if (text === "off") return turnOff(store);
		const known = readState(store).url;
		const url = text ? parseUrl(text, session.ctx.cwd) : known;
		if (!url) return NOT_SET_UP;
		if (url !== known && session.isSubagent) {
			throw new Error(
				"Only you can choose where lessons go, and this Pi was started by an agent. Run it in your own Pi.",
			);
		}
		return syncWith(call, url);
	});
}

export const SYNC_COMMAND: Command = {
	name: "sync",
	args: "[git url | off]",
	help: "Exchange lessons with your other machines, or resolve a merge conflict",
	flags: ["--yes"],
	complete: (words) => (words.length === 0 ? ["off"] : []),
	run: sync,
};
