/** Erases lessons from every file of ours. A hash stays in ARCHIVE.md, so that they are not learned again. */

import { rmSync } from "node:fs";
import { listFolder, readJson, replaceFile } from "../base/files.ts";
import { withFolderLock } from "../base/lock.ts";
import { RecordLog } from "../base/record-log.ts";
import type { Entry } from "../store/entry.ts";
import { readEntry } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import { CACHES } from "../store/store.ts";
import { findEntry } from "./curate.ts";
import { FORGOTTEN } from "./forgotten.ts";
import { purgeHash } from "./purge-hash.ts";

const ERASED = "(purged)";
/** The keys that hold prose in the files of state/. The others hold ids and names, which must stay as they are. */
const PROSE_KEYS = ["text", "notes", "changes", "cause", "earlier", "instructions", "focus"];

/** A copy of a JSON value with these texts erased from its prose. */
function erase(value: unknown, texts: string[]): unknown {
	const clean = (prose: unknown): unknown => {
		if (Array.isArray(prose)) return prose.map(clean);
		return typeof prose === "string" ? texts.reduce((rest, text) => rest.replaceAll(text, ERASED), prose) : prose;
	};
	return JSON.parse(JSON.stringify(value), (key, inner) => {
		// What tidy proposed may hold the lesson in other words.
		if (key === "proposals") return undefined;
		return PROSE_KEYS.includes(key) ? clean(inner) : inner;
	});
}

/** Every log in state/, and every JSON file in its folders, so a new one is reached without being named here. */
function eraseFromState(store: Store, texts: string[]): void {
	for (const cache of CACHES) rmSync(store.cachePath(cache), { recursive: true, force: true });
	for (const name of listFolder(store.statePath())) {
		if (name.endsWith(".jsonl")) {
			const log = new RecordLog<unknown>(store.statePath(name), Number.POSITIVE_INFINITY);
			log.rewrite(log.read().map((record) => erase(record, texts)));
		}
		for (const file of listFolder(store.statePath(name)).filter((inner) => inner.endsWith(".json"))) {
			const value = readJson(store.statePath(name, file));
			const erased = value && JSON.stringify(erase(value, texts));
			if (erased && erased !== JSON.stringify(value)) replaceFile(store.statePath(name, file), String(erased));
		}
	}
}

export async function purge(store: Store, ids: string[]): Promise<void> {
	const targets = await store.change({}, (draft) => {
		const everything = [...store.live(), ...store.entries("ARCHIVE.md")];
		const named = ids.map((id) => findEntry(everything, id)).filter((entry) => !entry.hash);
		// Copies that were cleared or replaced earlier hold the same text.
		const isCopy = (entry: Entry): boolean =>
			entry.file === "ARCHIVE.md" && named.some(({ summary }) => summary === entry.summary);
		const doomed = everything.filter((entry) => (ids.includes(entry.id) && !entry.hash) || isCopy(entry));
		for (const entry of doomed) draft.remove(entry);
		for (const { id, summary, project } of named) {
			const trace = { project, archived: new Date().toISOString(), reason: FORGOTTEN, hash: purgeHash(summary) };
			draft.add("ARCHIVE.md", { type: "workflow", confidence: 0, tags: [], ...trace, summary: ERASED, detail: "" }, id);
		}
		return doomed;
	});

	await withFolderLock(store.folder, () => {
		const purged = new Set([...ids, ...targets.map((entry) => entry.id)]);
		store.history.recover();
		const history = store.history.read();
		const steps = history.flatMap((change) => change.steps).filter((step) => purged.has(step.id));
		const versions = steps.flatMap((step) =>
			[step.before, step.after].flatMap((text) => (text ? readEntry(text, step.file).entry : [])),
		);
		const wordings = [...targets, ...versions].flatMap((entry) => [entry.summary, entry.detail, entry.quote ?? ""]);
		const texts = [...new Set(wordings)].filter((text) => text && text !== ERASED).sort((a, b) => b.length - a.length);

		const kept = history
			.map((change) => ({ ...change, steps: change.steps.filter((step) => !purged.has(step.id)) }))
			.filter((change) => change.steps.length > 0 || change.undoes || change.redoes);
		store.history.rewrite(kept);
		eraseFromState(store, texts);
		// We hold the lock, so these temporary files were left by a killed writer.
		for (const name of listFolder(store.folder).filter((file) => /^\.[A-Z]+\.md\.\d+\.tmp$/.test(file))) {
			rmSync(store.path(name));
		}
	});
}
