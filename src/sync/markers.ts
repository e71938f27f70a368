/** Resolves the conflict markers that git left in a store which the user keeps in a repository of their own. */

import { Refusal } from "../base/errors.ts";
import { erasePurged } from "../learn/purge.ts";
import { type FileName, fileOf } from "../store/entry.ts";
import type { EntryChange, Origin } from "../store/history.ts";
import type { Store } from "../store/store.ts";
import { plainText, readConflicted, readSource, textChange } from "../store/texts.ts";
import { mergeSnapshots } from "./merge.ts";
import { mergeSettings } from "./merge-settings.ts";
import { eachFile, type Snapshot, type Sources, SYNCED_FILES, stepsTo, toSnapshot, toSources } from "./snapshot.ts";

type Side = "base" | "ours" | "theirs";
type Section = Side | "common";

const MARKER = /^(?:<{7}|\|{7}|>{7})(?= |\s*$)|^={7}(?=\s*$)/;
/** Which section each marker opens. Inside a section, a marker that is not listed and cannot be text is an error. */
const OPENS: Record<Section, Record<string, Section>> = {
	common: { "<": "ours" },
	ours: { "|": "base", "=": "theirs" },
	base: { "=": "theirs" },
	theirs: { ">": "common" },
};
/** The archive is written first, so that a kill between two files cannot lose what was moving there. */
const RESOLVED_FILES: FileName[] = [...new Set(["ARCHIVE.md", ...SYNCED_FILES, "config.json"] as const)];

interface Sides extends Record<Side, string> {
	/** Git shows the base only in its diff3 and zdiff3 styles. */
	hasBase: boolean;
}

/** The whole file as each side has it. */
function splitConflicts(path: string, text: string): Sides {
	const sides: Sides = { base: "", ours: "", theirs: "", hasBase: true };
	const broken = (line: number): Error =>
		new Refusal(
			`${path}:${line} has a conflict marker without its partners, so the two sides cannot be told apart. Nothing was changed. Resolve that conflict by hand.`,
		);
	let section: Section = "common";
	let openedAt = 0;
	for (const [index, line] of text.split(/(?<=\n)/).entries()) {
		const marker = MARKER.exec(line)?.[0][0] ?? "";
		const next: Section | undefined = OPENS[section][marker];
		if (!next && (marker === "<" || marker === ">")) throw broken(index + 1);
		if (!next) {
			for (const side of section === "common" ? (["base", "ours", "theirs"] as const) : [section]) sides[side] += line;
			continue;
		}
		if (section === "common") openedAt = index + 1;
		if (section === "ours" && next === "theirs") sides.hasBase = false;
		section = next;
	}
	if (section !== "common") throw broken(openedAt);
	return sides;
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
	const files = RESOLVED_FILES.filter((file) => readConflicted(store.path(file)) !== undefined);
	if (files.length === 0) return undefined;
	const written = new Map(RESOLVED_FILES.map((file) => [file, readSource(store.path(file))]));
	const split = new Map([...written].map(([file, text]) => [file, splitConflicts(store.path(file), text)]));
	const isAncestor = SYNCED_FILES.every((file) => split.get(file)?.hasBase);
	const sourcesOf = (side: Side): Sources => eachFile((file) => split.get(file)?.[side]);
	const ours = toSnapshot(sourcesOf("ours"));
	const base = toSnapshot(isAncestor ? sourcesOf("base") : {});
	const { snapshot, notices } = mergeSnapshots({ base, ours, theirs: toSnapshot(sourcesOf("theirs")), isAncestor });

	const resolved: Partial<Record<FileName, string>> = toSources(snapshot);
	const config = files.includes("config.json") && split.get("config.json");
	if (config) {
		const settings = mergeSettings(store.path("config.json"), { ...config, base: config.hasBase ? config.base : "" });
		resolved["config.json"] = settings.text;
		notices.push(...settings.notices);
	}
	const steps = [
		...stepsTo(sourcesOf("ours"), ours, snapshot).filter((step) => !files.some((file) => file === fileOf(step.file))),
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
