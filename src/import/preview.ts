/** The account of an import: for each file, what becomes a lesson and for which project, and what is left out and why. */

import { homedir } from "node:os";
import { pathWithin } from "../base/paths.ts";
import type { Project } from "../base/project.ts";
import { createMask, type Mask } from "../base/secrets.ts";
import { clip, count, oneLine, present } from "../base/strings.ts";
import { spellField } from "../store/fields.ts";
import type { TickRow } from "../tui/tick-list.ts";
import { isFact, type Omission } from "./fact.ts";
import type { Addition, FilePlan } from "./plan.ts";

const WIDTH = 100;
/** Of what is left out for one reason, this many are quoted. The rest are given by line. */
const QUOTED = 10;

type Row = TickRow<Addition>;

function destinationOf({ content, file }: Addition, project: Project): string {
	const name = content.project === project.name ? "this project" : oneLine(content.project ?? "every project");
	return file === "USER.md" ? `${name}, taught and always shown` : name;
}

function marksOf({ content, replaces }: Addition): string {
	const held = content.doubt ? "(waits for your yes) " : "";
	return `${held}${content.check ? "(with a check) " : ""}${replaces ? "(was an ordinary lesson) " : ""}`;
}

/** What the user should know about a file as a whole. */
function remarksOn({ format, parts, source }: FilePlan): string[] {
	const claimsRules = source.isOutsideText && parts.some((part) => isFact(part) && part.type === "preference");
	return present(
		parts.length === 0 && "It is empty.",
		parts.length > 0 && !format && "This file is of unknown shape, so only its list items can be lessons.",
		claimsRules && "Anyone can write a file in a repository, so nothing in it counts as taught.",
	);
}

function lineList(lines: number[]): string {
	return `${lines.length === 1 ? "line" : "lines"} ${lines.join(", ")}`;
}

function omissionLines(omissions: Omission[], mask: Mask): string[] {
	return [...Map.groupBy(omissions, ({ reason }) => reason)].flatMap(([reason, group]) => {
		const lines = group.flatMap(({ line }) => line ?? []);
		// The text is masked before it is cut, because part of a secret would not be recognised.
		const quoted = group
			.slice(0, QUOTED)
			.flatMap(({ line, text }) => (text ? `    ${line}: ${clip(oneLine(mask(text)), WIDTH)}` : []));
		return [`  Left out${lines.length > 0 ? `, ${lineList(lines)}` : ""}: ${oneLine(mask(reason))}`, ...quoted];
	});
}

function plainRow(label: string): Row {
	return { label, about: label.trim() };
}

function additionRows(additions: Addition[], project: Project): Row[] {
	const groups = Map.groupBy(additions, (addition) => destinationOf(addition, project));
	return [...groups].flatMap(([destination, group]) => [
		plainRow(`  ${count(group.length, "lesson")} for ${destination}`),
		...group.flatMap((item) => [
			{
				item,
				label: `${item.line}: ${marksOf(item)}${item.content.summary}`,
				about: oneLine(`For ${destination}. ${item.content.summary} ${item.content.detail}`),
			},
			...(item.content.check ? [plainRow(`      check: ${oneLine(spellField(item.content.check))}`)] : []),
		]),
	]);
}

/** In the TUI, the row of each lesson can be unticked. */
export function accountRows(plans: FilePlan[], project: Project): Row[] {
	const mask = createMask();
	return plans.flatMap((plan) => {
		const { source, format, additions, known, omissions } = plan;
		const inHome = pathWithin(homedir(), source.path);
		const kind = present(source.tool, format).join(", ");
		return [
			plainRow(`${oneLine(inHome ? `~/${inHome}` : source.path)}${kind && ` (${kind})`}`),
			...remarksOn(plan).map((remark) => plainRow(`  ${remark}`)),
			...additionRows(additions, project),
			...(known.length > 0 ? [plainRow(`  ${known.length} known already: ${lineList(known)}`)] : []),
			...omissionLines(omissions, mask).map(plainRow),
		];
	});
}

/** Without `isListed`, only a lesson with a mark has a line of its own. */
export function account(plans: FilePlan[], project: Project, isListed: boolean): string[] {
	return accountRows(plans, project)
		.filter(({ item }) => !item || isListed || marksOf(item))
		.map(({ item, label }) => (item ? `    ${clip(label, WIDTH)}` : label));
}
