import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { realTarget } from "../base/files.ts";
import { clip, count } from "../base/strings.ts";
import type { Command, Invocation } from "../commands/invocation.ts";
import { type Plan, planImport } from "./plan.ts";
import { discoverSources, sourcesAt } from "./sources.ts";

const SAMPLES = 3;
const LISTED = 10;

function leftOut({ known, refused }: Plan): string[] {
	const more = refused.length > LISTED ? [`and ${refused.length - LISTED} more were left out.`] : [];
	return [
		...(known > 0 ? [`${known} known already.`] : []),
		...refused.slice(0, LISTED).map((reason) => `Left out: ${reason}`),
		...more,
	];
}

/** Every preference is listed, because each will be in every prompt. Of the lessons a few are. */
function preview(plan: Plan): string {
	const groups = Map.groupBy(
		plan.additions,
		({ source, file, content }) =>
			`${source.tool ?? source.path} → ${file}, for ${content.project ? "this project" : "every project"}`,
	);
	const lines = [...groups].flatMap(([heading, additions]) => {
		const shown = additions.slice(0, additions[0]?.file === "USER.md" ? undefined : SAMPLES);
		const rest = additions.length > shown.length ? [`  and ${additions.length - shown.length} more`] : [];
		return [
			`${heading}: ${additions.length}`,
			...shown.map(
				({ content }) => `  ${clip(content.summary, 72)}${content.doubt ? " (held in /hindsight pending)" : ""}`,
			),
			...rest,
		];
	});
	return [...lines, ...leftOut(plan)].join("\n");
}

async function importMemory(call: Invocation): Promise<string> {
	const { session } = call;
	const { store, project, ctx } = session;
	session.requireWritable();
	const known = discoverSources(project, realTarget(ctx.cwd), getAgentDir());
	const found = call.text ? sourcesAt(call.text, ctx.cwd, known) : known;
	if (found.length === 0 && !call.text)
		return "Found no memory of Hermes Agent, pi-hermes-memory or Claude Code. Give a path to import a Markdown list.";
	const sources = found.map((source) => ({
		...source,
		global: call.has("--global") || (source.global && !call.has("--project")),
	}));
	const plan = planImport(sources, store, project);
	if (plan.additions.length === 0) {
		const reasons = leftOut(plan);
		return ["Nothing to import.", ...(reasons.length > 0 ? reasons : ["There is no list item or entry in it."])].join(
			"\n",
		);
	}
	const total = count(plan.additions.length, "lesson");
	if (!(await call.confirm(`Import ${total}?`, preview(plan)))) return "Nothing was changed.";
	await store.change({ session: session.id }, (draft) => {
		for (const { file, content, id } of plan.additions) draft.add(file, content, id);
		draft.notes.push(`Imported ${total}`);
	});
	return [`Imported ${total}. /hindsight undo reverts it.`, ...leftOut(plan)].join("\n");
}

export const IMPORT_COMMAND: Command = {
	name: "import",
	args: "[path]",
	help: "Bring in another tool's memory, or a Markdown list",
	flags: ["--yes", "--global", "--project"],
	run: importMemory,
};
