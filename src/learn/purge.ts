/** Erases entries from every file of ours. A hash stays in ARCHIVE.md, so that they are not learned again. */

import { rmSync } from "node:fs";
import { listFolder, readJson, replaceFile } from "../base/files.ts";
import { withFolderLock } from "../base/lock.ts";
import { timestamp } from "../base/time.ts";
import type { ReviewQueue } from "../review/queue.ts";
import type { Entry } from "../store/entry.ts";
import { readEntry } from "../store/format.ts";
import { findEntry } from "./curate.ts";
import { fingerprint } from "./duplicates.ts";
import { FORGOTTEN } from "./learner.ts";

const ERASED = "(purged)";

/** A copy of a JSON value with these texts erased from its strings. */
function erase<T>(value: T, texts: string[]): T {
	const clean = (text: string): string => texts.reduce((rest, secret) => rest.replaceAll(secret, ERASED), text);
	return JSON.parse(JSON.stringify(value), (_key, inner) => (typeof inner === "string" ? clean(inner) : inner));
}

export async function purge(desk: ReviewQueue, ids: string[]): Promise<void> {
	const { store, log, queue } = desk;
	const targets = await store.change({}, (draft) => {
		const everything = [...store.live(), ...store.entries("ARCHIVE.md")];
		const named = ids.map((id) => findEntry(everything, id)).filter((entry) => !entry.hash);
		// Copies that were cleared or replaced earlier hold the same text.
		const isCopy = (entry: Entry): boolean =>
			entry.file === "ARCHIVE.md" && named.some(({ summary }) => summary === entry.summary);
		const doomed = everything.filter((entry) => (ids.includes(entry.id) && !entry.hash) || isCopy(entry));
		for (const entry of doomed) draft.remove(entry);
		for (const { id, summary, project } of named) {
			const trace = { project, archived: timestamp(), reason: FORGOTTEN, hash: fingerprint(summary) };
			draft.add("ARCHIVE.md", { type: "workflow", confidence: 0, tags: [], ...trace, summary: ERASED, detail: "" }, id);
		}
		return doomed;
	});

	await withFolderLock(store.folder, () => {
		const purged = new Set([...ids, ...targets.map((entry) => entry.id)]);
		const history = store.history.read();
		const steps = history.flatMap((change) => change.steps).filter((step) => purged.has(step.id));
		const versions = steps.flatMap((step) =>
			[step.before, step.after].flatMap((text) => (text ? readEntry(text, step.file).entry : [])),
		);
		const wordings = [...targets, ...versions].flatMap((entry) => [entry.summary, entry.detail, entry.quote ?? ""]);
		const texts = [...new Set(wordings)].filter((text) => text && text !== ERASED).sort((a, b) => b.length - a.length);

		const kept = history
			.map((change) => ({
				...change,
				notes: erase(change.notes, texts),
				steps: change.steps.filter((step) => !purged.has(step.id)),
			}))
			.filter((change) => change.steps.length > 0 || change.undoes);
		store.history.rewrite(kept);
		log.rewrite(
			log.read().map((review) => ({ ...review, changes: erase(review.changes, texts), proposals: undefined })),
		);
		// A vector gives away some of its text. The others are made again as they are needed.
		rmSync(store.statePath("vectors"), { recursive: true, force: true });
		// Under the lock, these can only be what a killed writer left.
		for (const name of listFolder(store.folder).filter((file) => /^\.[A-Z]+\.md\.\d+\.tmp$/.test(file)))
			rmSync(store.path(name));
		for (const job of desk.jobs()) {
			const { steps, earlier, typedEarlier, instructions } = job;
			queue.save({ ...job, ...erase({ steps, earlier, typedEarlier, instructions }, texts) });
		}
		for (const name of listFolder(store.statePath("notices"))) {
			const path = store.statePath("notices", name);
			const notice = readJson<object>(path);
			if (notice) replaceFile(path, JSON.stringify(erase(notice, texts)));
		}
	});
}
