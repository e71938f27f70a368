/** Writes checks into the instruction files, where the whole team gets them. */

import { generateUnifiedPatch } from "@earendil-works/pi-coding-agent";
import { editText, readText, realTarget, requireWritable } from "../base/files.ts";
import { pathWithin } from "../base/paths.ts";
import { safeText } from "../base/secrets.ts";
import { count } from "../base/strings.ts";
import { type Invocation, UNCHANGED } from "../commands/invocation.ts";
import type { InstructionFile } from "../instructions/files.ts";
import { withCheck } from "../instructions/rules.ts";
import { FROM_COMMENT } from "../store/entry.ts";
import { nameOf, type ProposedCheck } from "./sections.ts";

export interface PlacedCheck extends ProposedCheck {
	file: InstructionFile;
}

export async function share(call: Invocation, chosen: PlacedCheck[]): Promise<string> {
	const { session } = call;
	const { project, instructions, store } = session;
	const stored = instructions.entries().flatMap((entry) => {
		const { instruction: sentence, check, location } = entry;
		const file = instructions.files.find(({ path }) => path === location?.path);
		if (!file || !sentence || !check || entry.disarmed || entry.source === FROM_COMMENT) return [];
		return withCheck(file.text, sentence, check) === file.text ? [] : { file, sentence, check, id: entry.id };
	});
	const changes = [...Map.groupBy([...stored, ...chosen], ({ file }) => file)].map(([file, checks]) => {
		const { path } = file;
		if (pathWithin(project.root, path) && !pathWithin(project.root, realTarget(path)))
			throw new Error(`${path} is a link that leads out of the project. Accept its checks without --share.`);
		requireWritable(path);
		const edit = (source: string): string =>
			checks.reduce((text, { sentence, check }) => withCheck(text, sentence, check), source);
		const [name, before] = [nameOf(file, session), readText(path) ?? ""];
		return { path, name, edit, patch: generateUnifiedPatch(name, before, edit(before), 0) };
	});
	if (changes.length === 0) return "There is no check to share. /hindsight rules shows what can have one.";
	const names = changes.map(({ name }) => name).join(" and ");
	const diff = changes.map(({ patch }) => patch).join("\n");
	if (!(await call.confirm(`Change ${names}?`, diff))) return UNCHANGED;
	for (const { path, edit } of changes) {
		editText(path, edit);
		instructions.noteRewritten(path, readText(path) ?? "");
	}
	await store.change(session.origin, (draft) => {
		// That the user enforces a rule, or had to say it, stays theirs.
		for (const entry of store.live().filter(({ id, enforced }) => !enforced && stored.some((one) => one.id === id))) {
			if (entry.repeated) draft.patch(entry, { check: undefined, checkby: undefined });
			else draft.archive(entry, `shared in ${names}`);
		}
		draft.notes.push(`Moved ${count(stored.length, "check")} into ${names}.`);
	});
	const done = `Wrote ${count(stored.length + chosen.length, "check")} into ${names}. Commit it to share them.`;
	return call.has("--yes") ? `${safeText(diff)}\n${done}` : done;
}
