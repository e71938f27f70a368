/** Resolves the conflict markers that git left in a store which the user keeps in a repository of their own. */

import { Refusal } from "../base/errors.ts";
import { CONFLICT_MARKER, lineNumber } from "../base/files.ts";
import { readSource } from "../base/legacy-encodings.ts";
import { erasePurged } from "../learn/purge.ts";
import { type FileName, fileOf } from "../store/entry.ts";
import type { EntryChange, Origin } from "../store/history.ts";
import type { Store } from "../store/store.ts";
import { plainText, textChange } from "../store/texts.ts";
import { mergeSnapshots } from "./merge.ts";
import { mergeSettings } from "./merge-settings.ts";
import { eachSide, type Versions } from "./merge-text.ts";
import { eachFile, type Snapshot, SYNCED_FILES, stepsTo, toSnapshot, toSources } from "./snapshot.ts";

/** The lines up to the next marker that is made of one of these characters. */
const linesUpTo = (marks: string): string => String.raw`(?:(?![${marks}]{7}\s)[^\n]*\n)*?`;
const LABEL = String.raw`(?: [^\n]*)?(?:\r?\n|$)`;
const OURS = `^<{7}${LABEL}(?<ours>${linesUpTo("<|=>")})`;
/** Git shows the base only in its diff3 and zdiff3 styles. */
const BASE = `[|]{7}${LABEL}(?<base>${linesUpTo("<=>")})`;
const THEIRS = `={7}${LABEL}(?<theirs>${linesUpTo("<>")})>{7}${LABEL}`;
const CONFLICT = new RegExp(`${OURS}(?:${BASE})?${THEIRS}`, "gm");
/** The archive is written first, so that a kill between two files cannot lose what was moving there. */
const RESOLVED_FILES: FileName[] = [...new Set(["ARCHIVE.md", ...SYNCED_FILES, "config.json"] as const)];

/** The whole file as each side has it. */
function splitConflicts(path: string, text: string): Versions<string> {
	const stray = text.replace(CONFLICT, (conflict) => "\n".repeat(conflict.length)).search(CONFLICT_MARKER);
	if (stray !== -1) {
		throw new Refusal(
			`${path}:${lineNumber(text, stray)} has a conflict marker without its partners, so the two sides cannot be told apart. Nothing was changed. Resolve that conflict by hand.`,
		);
	}
	const isAncestor = text.matchAll(CONFLICT).every(({ groups }) => groups?.base !== undefined);
	return eachSide(isAncestor, (side) => text.replace(CONFLICT, `$<${side}>`));
}

export interface Resolution {
	files: FileName[];
	/** The store as it is on the upper side of the markers, which in a merge is this machine's. */
	ours: Snapshot;
	merged: Snapshot;
	notices: string[];
	steps: EntryChange[];
}

/** Gives undefined if no file has conflict markers. It changes nothing. */
export function planResolution(store: Store): Resolution | undefined {
	const written = new Map(RESOLVED_FILES.map((file) => [file, readSource(store.path(file)) ?? ""]));
	const files = RESOLVED_FILES.filter((file) => CONFLICT_MARKER.test(written.get(file) ?? ""));
	if (files.length === 0) return undefined;
	const split = new Map([...written].map(([file, text]) => [file, splitConflicts(store.path(file), text)]));
	const isAncestor = SYNCED_FILES.every((file) => split.get(file)?.isAncestor);
	const sources = eachSide(isAncestor, (side) => eachFile((file) => split.get(file)?.[side]));
	const versions = eachSide(isAncestor, (side) => toSnapshot(side === "base" && !isAncestor ? {} : sources[side]));
	const { ours } = versions;
	const { snapshot, notices } = mergeSnapshots(versions);

	const resolved: Partial<Record<FileName, string>> = toSources(snapshot);
	const config = files.includes("config.json") && split.get("config.json");
	if (config) {
		const settings = mergeSettings(store.path("config.json"), config);
		resolved["config.json"] = settings.text;
		notices.push(...settings.notices);
	}
	const steps = [
		...stepsTo(sources.ours, ours, snapshot).filter((step) => !files.some((file) => file === fileOf(step.file))),
		...files.map((file) =>
			textChange(`${file} (text)`, plainText(written.get(file) ?? ""), plainText(resolved[file] ?? "")),
		),
	];
	return { files, ours, merged: snapshot, notices, steps };
}

export async function applyResolution(store: Store, origin: Origin, { files, steps }: Resolution): Promise<void> {
	await store.change(origin, (draft) => {
		for (const step of steps) draft.put(step);
		draft.notes.push(`Resolved the conflict in ${files.join(", ")}`);
	});
	await erasePurged(store);
}
