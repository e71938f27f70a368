/** The account of an import: for each file, what becomes a lesson and for which project, and what is left out and why. */

import { homedir } from "node:os";
import { pathWithin } from "../base/paths.ts";
import type { Project } from "../base/project.ts";
import { createMask, type Mask } from "../base/secrets.ts";
import { clip, count, oneLine } from "../base/strings.ts";
import type { TickRow } from "../commands/tui/tick-list.ts";
import { isFact, type Omission } from "./fact.ts";
import type { Addition, FilePlan } from "./plan.ts";

const WIDTH = 100;
/** Of what is left out for one reason, this many are quoted. The rest are given by line. */
const QUOTED = 10;

function pathOf({ source }: FilePlan): string {
	const inHome = pathWithin(homedir(), source.path);
	return oneLine(inHome ? `~/${inHome}` : source.path);
}

function destinationOf({ content }: Addition, project: Project): string {
	if (!content.project) return "every project";
	return content.project === project.name ? "this project" : oneLine(content.project);
}

function marksOf({ content, replaces }: Addition): string {
	const held = content.doubt ? "(held in /hindsight pending) " : "";
	return `${held}${replaces ? "(was an ordinary lesson) " : ""}`;
}

/** What the user should know about a file as a whole. */
function remarksOn({ format, parts, source }: FilePlan): string[] {
	const claimsRules = source.isOutsideText && parts.some((part) => isFact(part) && part.type === "preference");
	return [
		parts.length === 0 && "It is empty.",
		parts.length > 0 && !format && "This file is of unknown shape, so only its list items can be lessons.",
		claimsRules && "Anyone can write a file in a repository, so nothing in it counts as taught.",
	].filter((remark) => typeof remark === "string");
}

/** The text is masked before it is cut, because part of a secret would not be recognised. */
function excerpt(text: string, mask: Mask): string {
	return clip(oneLine(mask(text)), WIDTH);
}

function lineList(lines: number[]): string {
	return `${lines.length === 1 ? "line" : "lines"} ${lines.join(", ")}`;
}

function omissionLines(omissions: Omission[], mask: Mask): string[] {
	return [...Map.groupBy(omissions, ({ reason }) => reason)].flatMap(([reason, group]) => {
		const lines = group.flatMap(({ line }) => line ?? []);
		const quoted = group
			.slice(0, QUOTED)
			.flatMap(({ line, text }) => (text ? `    ${line}: ${excerpt(text, mask)}` : []));
		return [`  Left out${lines.length > 0 ? `, ${lineList(lines)}` : ""}: ${oneLine(reason)}`, ...quoted];
	});
}

function additionLines(additions: Addition[], project: Project, isListed: boolean): string[] {
	const groups = Map.groupBy(
		additions,
		(addition) =>
			`for ${destinationOf(addition, project)}${addition.file === "USER.md" ? ", taught and always shown" : ""}`,
	);
	return [...groups].flatMap(([heading, group]) => [
		`  ${count(group.length, "lesson")} ${heading}`,
		...group
			.filter((addition) => isListed || marksOf(addition))
			.map((addition) => `    ${addition.line}: ${marksOf(addition)}${clip(addition.content.summary, WIDTH)}`),
	]);
}

/** With `isListed`, each lesson has a line of its own. */
export function account(plans: FilePlan[], project: Project, isListed: boolean): string[] {
	const mask = createMask();
	return plans.flatMap((plan) => {
		const { source, format, additions, known, omissions } = plan;
		const kind = [source.tool, format].filter(Boolean).join(", ");
		return [
			`${pathOf(plan)}${kind && ` (${kind})`}`,
			...remarksOn(plan).map((remark) => `  ${remark}`),
			...additionLines(additions, project, isListed),
			...(known.length > 0 ? [`  ${known.length} known already: ${lineList(known)}`] : []),
			...omissionLines(omissions, mask),
		];
	});
}

/** The same for the TUI, where lessons can be unticked. */
export function tickRows(plans: FilePlan[], project: Project): TickRow<Addition>[] {
	const mask = createMask();
	return plans.flatMap((plan) => {
		const path = pathOf(plan);
		const lessons = plan.additions.map((addition): TickRow<Addition> => {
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
		const omitted = [...groups.values()].map((group): TickRow<Addition> => {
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
