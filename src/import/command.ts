import { basename } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { realTarget } from "../base/files.ts";
import { pathWithin } from "../base/paths.ts";
import { count, joinLines, sum } from "../base/strings.ts";
import { type Command, type Invocation, UNCHANGED } from "../commands/invocation.ts";
import type { Session } from "../core/session.ts";
import { standingEntries } from "../recall/block.ts";
import { appliesTo, REPLACED } from "../store/entry.ts";
import { showTickList } from "../tui/tick-list.ts";
import { KnownLessons } from "./known.ts";
import { type Here, projectFinder } from "./owners.ts";
import { type Addition, type FilePlan, type Planning, planFile, readMemoryFiles } from "./plan.ts";
import { account, accountRows } from "./preview.ts";
import { discoverSources, type MemoryFile, sourcesAt } from "./sources.ts";

/** As lessons, the rules that Pi reads anyway would be in the prompt twice. */
function unlessInstructions(source: MemoryFile, { instructions, project }: Session): MemoryFile {
	const path = realTarget(source.path);
	const isLoaded = instructions.files.some((file) => realTarget(file.path) === path);
	const isOfProject = /^AGENTS\./i.test(basename(path)) && pathWithin(project.root, path) !== undefined;
	const skipped = "Pi reads this file itself. To give its rules checks, run /hindsight rules.";
	return isLoaded || isOfProject ? { ...source, skipped } : source;
}

function planImport(call: Invocation): FilePlan[] {
	const { session } = call;
	const { project, store } = session;
	const here: Here = { project, cwd: realTarget(session.ctx.cwd), agentDir: getAgentDir() };
	const sources = call.text ? sourcesAt(call.text, here) : discoverSources(here, session.settings.workbuddyDir);
	const scope = call.has("--global") ? "global" : call.has("--project") ? "project" : undefined;
	const planning: Planning = {
		project,
		scope,
		findProjects: projectFinder(here, session),
		known: new KnownLessons(store),
	};
	return readMemoryFiles(sources.map((source) => unlessInstructions(source, session))).map((file) =>
		planFile(file, planning),
	);
}

/** Says so if the lessons that are always shown would outgrow their room in the prompt. */
function crowdingWarning({ store, project }: Session, additions: Addition[]): string | undefined {
	const taught = additions.filter(({ file }) => file === "USER.md");
	if (taught.length === 0) return undefined;
	const added = taught.map(({ id, file, content }) => ({ ...content, id, file, text: "" }));
	const { beyond } = standingEntries([...store.live(), ...added].filter((entry) => appliesTo(entry, project)));
	if (beyond === 0) return undefined;
	return `The prompt has no room for ${count(beyond, "lesson")} that should always be shown. Shorten or forget some.`;
}

async function choose(call: Invocation, plans: FilePlan[], additions: Addition[]): Promise<Addition[]> {
	const { session } = call;
	if (call.has("--yes")) return additions;
	if (session.ctx.mode === "tui")
		return showTickList(session.ctx, {
			title: (ticked) => `Import ${ticked.length.toLocaleString("en-US")} of ${count(additions.length, "lesson")}?`,
			rows: accountRows(plans, session.project),
			warning: (ticked) => crowdingWarning(session, ticked),
			confirmName: "import",
		});
	const preview = joinLines(account(plans, session.project, true), crowdingWarning(session, additions));
	return (await call.confirm(`Import ${count(additions.length, "lesson")}?`, preview)) ? additions : [];
}

/** The plan as it was carried out, in which the unticked lessons are left out. */
function asCarriedOut(plan: FilePlan, chosen: Set<Addition>): FilePlan {
	const unticked = plan.additions.filter((addition) => !chosen.has(addition));
	return {
		...plan,
		additions: plan.additions.filter((addition) => chosen.has(addition)),
		omissions: [...plan.omissions, ...unticked.map(({ line }) => ({ reason: "You unticked it.", line }))],
	};
}

async function importMemory(call: Invocation): Promise<string> {
	const { session } = call;
	const { store, project } = session;
	session.requireWritable();
	const plans = planImport(call);
	if (plans.length === 0 && call.text) return "Nothing to import. There is no Markdown file in that folder.";
	if (plans.length === 0) return "Found no memory of another tool. Give a path to import a file or a folder.";
	const additions = plans.flatMap((plan) => plan.additions);
	const known = sum(plans.map((plan) => plan.known.length));
	const nothing = `Nothing to import.${known > 0 ? ` ${known} known already.` : ""}`;
	if (additions.length === 0) return [nothing, ...account(plans, project, false)].join("\n");
	const chosen = new Set(await choose(call, plans, additions));
	if (chosen.size === 0) return UNCHANGED;

	const warning = crowdingWarning(session, [...chosen]);
	const total = count(chosen.size, "lesson");
	await store.change({ session: session.id }, (draft) => {
		// Another Pi may have changed the store while the preview was open.
		const live = new Map(store.live().map((entry) => [entry.id, entry]));
		for (const { file, content, id, replaces } of chosen) {
			if (live.has(id)) continue;
			const replaced = replaces && live.get(replaces.id);
			if (replaced) draft.archive(replaced, `${REPLACED} ${id}`);
			draft.add(file, content, id);
		}
		draft.notes.push(`Imported ${total}`);
	});
	const done = plans.map((plan) => asCarriedOut(plan, chosen));
	return joinLines(`Imported ${total}. /hindsight undo reverts it.`, account(done, project, false), warning);
}

export const IMPORT_COMMAND: Command = {
	name: "import",
	args: "[path]",
	help: "Bring in another tool's memory, or a Markdown list",
	flags: ["--yes", "--global", "--project"],
	run: importMemory,
};
