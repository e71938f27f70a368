/** Erases lessons from every file of ours. A hash stays in ARCHIVE.md, so that they are not learned again. */

import { rmSync } from "node:fs";
import { listFolder, readJson, replaceFile } from "../base/files.ts";
import { withFolderLock } from "../base/lock.ts";
import { RecordLog } from "../base/record-log.ts";
import { hash } from "../base/strings.ts";
import { readBlocks } from "../store/document.ts";
import { type Entry, fileOf, isTextPart, type StoreFile } from "../store/entry.ts";
import { readEntry, writeEntry } from "../store/format.ts";
import type { EntryChange } from "../store/history.ts";
import { CACHES, type Store } from "../store/store.ts";
import { isSameText } from "../text/same-text.ts";
import { findEntry } from "./curate.ts";
import { FORGOTTEN } from "./forgotten.ts";
import { purgeHash } from "./purge-hash.ts";

const ERASED = "(purged)";
/** The keys that hold prose in the files of state/. The others hold ids and names, which must stay as they are. */
const PROSE_KEYS = ["text", "notes", "changes", "cause", "earlier", "instructions", "focus", "reason"];

/** A copy of a JSON value with these texts erased from its prose, and these ids from its lists of lessons. */
function erase<Value>(value: Value, ids: ReadonlySet<string>, texts: string[]): Value {
	const clean = (prose: unknown): unknown => {
		if (Array.isArray(prose)) return prose.map(clean);
		return typeof prose === "string" ? texts.reduce((rest, text) => rest.replaceAll(text, ERASED), prose) : prose;
	};
	return JSON.parse(JSON.stringify(value), (key, inner) => {
		// What tidy proposed may hold the lesson in other words.
		if (key === "proposals") return undefined;
		// Changed code is kept only for the sake of a watched lesson.
		if (key === "watch" && inner.lessons?.length === 0) return undefined;
		if (key === "lessons" && Array.isArray(inner)) return inner.filter((lesson) => !ids.has(lesson?.id));
		return PROSE_KEYS.includes(key) ? clean(inner) : inner;
	});
}

/** Every log in state/, and every JSON file in its folders, so a new one is reached without being named here. */
function eraseFromState(store: Store, ids: ReadonlySet<string>, texts: string[]): void {
	// A sync that was killed leaves its copy of the repository.
	rmSync(store.statePath("sync", "git"), { recursive: true, force: true });
	for (const cache of CACHES) rmSync(store.cachePath(cache), { recursive: true, force: true });
	for (const name of listFolder(store.statePath())) {
		if (name.endsWith(".jsonl")) {
			const log = new RecordLog<{ lesson?: string }>(store.statePath(name), Number.POSITIVE_INFINITY);
			const kept = log.read().filter((record) => !ids.has(record?.lesson ?? ""));
			log.rewrite(kept.map((record) => erase(record, ids, texts)));
		}
		for (const file of listFolder(store.statePath(name)).filter((inner) => inner.endsWith(".json"))) {
			const value = readJson(store.statePath(name, file));
			const erased = value && JSON.stringify(erase(value, ids, texts));
			if (erased && erased !== JSON.stringify(value)) replaceFile(store.statePath(name, file), String(erased));
		}
	}
}

/** All that a purge leaves of a lesson. */
export function traceOf({ id, summary, project }: Entry): Entry {
	const trace = { project, archived: new Date().toISOString(), reason: FORGOTTEN, hash: purgeHash(summary) };
	const text = writeEntry(id, { type: "workflow", confidence: 0, tags: [], ...trace, summary: ERASED, detail: "" });
	return readEntry(text, "ARCHIVE.md").entry;
}

/** The id under which a sync archives the version of a lesson that lost. A purge of the lesson finds it by that. */
export function versionId({ id, text }: Entry): string {
	return `${id}-v${hash(text, 6)}`;
}

export function isVersionOf(id: string, entry: Entry): boolean {
	return (
		entry.file === "ARCHIVE.md" && entry.id.startsWith(id) && /^(?:-v[\da-f]{6})+$/.test(entry.id.slice(id.length))
	);
}

/** The lessons whose text a step of the history holds. */
function versionsIn({ before, after, file }: EntryChange): Entry[] {
	const entriesOf = (text: string): Entry[] =>
		isTextPart(file)
			? readBlocks(text, fileOf(file) as StoreFile).map((block) => block.entry)
			: [readEntry(text, file).entry];
	return [before, after]
		.flatMap((text) => (text ? entriesOf(text) : []))
		.filter((entry) => entry.summary && !entry.hash);
}

/** The caller holds the store's lock. */
function eraseFromRecords(store: Store, purged: ReadonlySet<string>, targets: Entry[]): void {
	const history = store.history.read();
	const steps = history.flatMap((change) => change.steps).filter((step) => purged.has(step.id));
	const wordings = [...targets, ...steps.flatMap(versionsIn)].flatMap((entry) => [
		entry.summary,
		entry.detail,
		entry.quote ?? "",
	]);
	const texts = [...new Set(wordings)].filter((text) => text && text !== ERASED).sort((a, b) => b.length - a.length);

	const isTextWithLesson = (step: EntryChange): boolean =>
		isTextPart(step.file) &&
		(versionsIn(step).some(({ id }) => purged.has(id)) ||
			texts.some((text) => step.before?.includes(text) || step.after?.includes(text)));
	const kept = history.flatMap((change) => {
		const rest = change.steps.filter((step) => !purged.has(step.id) && !isTextWithLesson(step));
		// To undo a resolved conflict without one of its files would lose lessons, so none of it can be undone.
		const isBroken = !change.sync && change.steps.some(isTextWithLesson);
		const steps = isBroken ? [] : rest;
		const isEmptied = steps.length === 0 && change.steps.length > 0;
		return isEmptied && !change.undoes && !change.redoes ? [] : { ...change, steps };
	});
	store.history.rewrite(kept);
	eraseFromState(store, purged, texts);
	// We hold the lock, so these temporary files were left by a killed writer.
	for (const name of listFolder(store.folder).filter((file) => /^\.[A-Z]+\.md\.\d+\.tmp$/.test(file))) {
		rmSync(store.path(name));
	}
}

export async function purge(store: Store, ids: string[]): Promise<void> {
	const targets = await store.change({}, (draft) => {
		const everything = [...store.live(), ...store.entries("ARCHIVE.md")];
		const named = ids.map((id) => findEntry(everything, id)).filter((entry) => !entry.hash);
		// Copies that were cleared, replaced or merged earlier hold the same text.
		const isCopy = (entry: Entry): boolean =>
			entry.file === "ARCHIVE.md" &&
			named.some(
				({ id, summary, amends }) => (!amends && isSameText(summary, entry.summary)) || isVersionOf(id, entry),
			);
		const isNamed = (entry: Entry): boolean =>
			!entry.hash && (ids.includes(entry.id) || ids.includes(entry.amends ?? ""));
		const doomed = everything.filter((entry) => isNamed(entry) || isCopy(entry));
		for (const entry of doomed) draft.remove(entry);
		for (const { file, id, text } of named.map(traceOf)) draft.put({ file, id, before: null, after: text });
		return doomed;
	});

	await withFolderLock(store.folder, () => {
		store.history.recover();
		eraseFromRecords(store, new Set([...ids, ...targets.map((entry) => entry.id)]), targets);
	});
}

/** Finishes the purges that came from another machine, by erasing those lessons from this one's history and logs. */
export function erasePurged(store: Store): Promise<void> {
	return withFolderLock(store.folder, () => {
		const archive = store.entries("ARCHIVE.md");
		const traces = archive.filter((entry) => entry.hash);
		if (traces.length === 0) return;
		store.history.recover();
		const present = new Set([...store.live(), ...archive].filter((entry) => !entry.hash).map(({ id }) => id));
		const hashes = new Set(traces.map((trace) => trace.hash));
		const isPurged = (entry: Entry): boolean =>
			traces.some(({ id }) => id === entry.id || isVersionOf(id, entry)) || hashes.has(purgeHash(entry.summary));
		const targets = store.history
			.read()
			.flatMap((change) => change.steps)
			.filter((step) => isTextPart(step.file) || !present.has(step.id))
			.flatMap(versionsIn)
			.filter((entry) => !present.has(entry.id) && isPurged(entry));
		if (targets.length > 0) eraseFromRecords(store, new Set(targets.map(({ id }) => id)), targets);
	});
}
