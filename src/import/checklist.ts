/** The rows of the TUI's preview of an import, in which lessons can be unticked. What is left out is listed below them. */

import type { Project } from "../base/project.ts";
import { createMask } from "../base/secrets.ts";
import { oneLine } from "../base/strings.ts";
import type { TickRow } from "../commands/tui/tick-list.ts";
import type { Addition, FilePlan } from "./plan.ts";
import { destinationOf, excerpt, lineList, marksOf, pathOf, remarksOn } from "./preview.ts";

type Row = TickRow<Addition>;

export function rowsOf(plans: FilePlan[], project: Project): Row[] {
	const mask = createMask();
	return plans.flatMap((plan) => {
		const path = pathOf(plan);
		const lessons = plan.additions.map((addition): Row => {
			const destination = destinationOf(addition, project);
			const isTaught = addition.file === "USER.md";
			const scope = `${destination.split(/[/\\]/).at(-1)}${isTaught ? ", taught" : ""}`;
			return {
				item: addition,
				label: `${scope} · ${marksOf(addition)}${addition.content.summary}`,
				about: `Line ${addition.line}, for ${destination}. ${addition.content.summary} ${addition.content.detail}`,
			};
		});
		// A format's bookkeeping can be most of a file, so it gets one row for each reason.
		const groups = Map.groupBy(plan.omissions, (omission) => (omission.text ? omission : omission.reason));
		const omitted = [...groups.values()].map((group): Row => {
			const { text, reason = "" } = group[0] ?? {};
			const lines = group.flatMap(({ line }) => line ?? []);
			const about = `${reason}${lines.length > 0 ? ` (${lineList(lines)})` : ""}`;
			return { label: `    left out · ${text ? excerpt(text, mask) : about}`, about };
		});
		const known = `${plan.known.length} known already`;
		return [
			{ label: path, about: [path, plan.source.tool, plan.format].filter(Boolean).join(", ") },
			...remarksOn(plan).map((remark) => ({ label: `    ${remark}`, about: remark })),
			...lessons,
			...(plan.known.length > 0 ? [{ label: `    ${known}`, about: lineList(plan.known) }] : []),
			...omitted,
		].map((row) => ({ ...row, label: mask(row.label), about: oneLine(mask(row.about ?? "")) }));
	});
}
