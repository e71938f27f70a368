/** The conversation as a reviewer reads it, within its budget. */

import { promptSections } from "../../base/package.ts";
import { clip, joinParagraphs, oneLine, sum, takeWithin } from "../../base/strings.ts";
import type { Step } from "../../transcript/turns.ts";
import type { Conversation } from "../conversation.ts";
import type { Job } from "../job.ts";
import { clipStep, portionsWithin, renderStep } from "../steps.ts";
import { earlierPrompts, inBrief, outline, unresolvedErrors } from "./lead-in.ts";
import type { Material } from "./material.ts";

export const digestText = promptSections("digest");

function sizeOf(step: Step): number {
	return renderStep(step).length + 1;
}

/** Clips the steps harder until they fit. If that is not enough, steps are dropped, and the user's words last. */
function fit(steps: Step[], budget: number): Step[] {
	const fits = (candidate: Step[]): boolean => sum(candidate.map(sizeOf)) <= budget;
	if (fits(steps)) return steps;
	let shorter = steps;
	for (const scale of [1, 0.5, 0.25]) {
		shorter = steps.map((step) => clipStep(step, step.role === "user" ? 1 : scale));
		if (fits(shorter)) return shorter;
	}
	const share = Math.min(1, budget / 2 / 8000);
	const clipped = shorter.map((step) => (step.role === "user" ? clipStep(step, share) : step));
	const byNeed = clipped.toReversed().sort((a, b) => Number(b.role === "user") - Number(a.role === "user"));
	const kept = new Set(takeWithin(byNeed, budget, sizeOf));
	return clipped.filter((step) => kept.has(step));
}

/** The leading jobs that one review can hold. */
export function jobsThatFit(jobs: Job[], budget: number): Job[] {
	return portionsWithin(jobs, budget, (job) => sum((job.steps ?? []).map(sizeOf)))[0] ?? [];
}

export function section(heading: string, body: string | undefined): string {
	return body ? `${digestText(heading)}\n${body}` : "";
}

/** A message in blocks. A provider can cache the `stable` ones, because the next review begins with them too. */
export interface Digest {
	stable: string[];
	rest: string;
}

function render(steps: Step[]): string {
	return steps.map(renderStep).join("\n");
}

/** Gives the calls' paths from the project's root, which is shorter and is how a lesson has to cite them. */
export function withShortPaths(digest: string, root: string): string {
	return digest.replace(/^\[call\] .*/gm, (line) => line.replace(`cd ${root} && `, "").replace(` ${root}/`, " "));
}

/** The user's earlier words that the outline does not have. `others` are the prompts of the project's other sessions. */
export function earlierWords({ before, steps }: Pick<Material, "before" | "steps">, others: Step[]): Step[] {
	const outlined = new Set(outline(before, steps).flatMap((line) => (line.role === "user" ? line.at : [])));
	return earlierPrompts(
		[...others, ...before].filter((step) => !outlined.has(step.at)),
		steps,
	);
}

/** The new turns, after what is needed to understand them. */
export function briefConversation(
	{ before, steps }: Pick<Material, "before" | "steps">,
	earlier: Step[],
	budget: number,
	stored?: string,
): string {
	return joinParagraphs(
		section("earlier prompts", render(earlier.map(inBrief))),
		section("outline", stored ?? render(outline(before, steps))),
		section("unresolved", render(unresolvedErrors(before))),
		section("turns", render(fit(steps, budget))),
	);
}

/**
 * The whole conversation, in one block for each hand-over, so that each review's blocks extend those of the last.
 * When it outgrows the budget its oldest part goes, half a budget at a time, which keeps the start fixed for long.
 */
export function wholeConversation(
	{ before, steps, batches }: Pick<Material, "before" | "steps" | "batches">,
	budget: number,
): Digest {
	const fitted = fit(steps, budget);
	const blocksOf = (some: Step[]): string[] =>
		[...Map.groupBy(some, (step) => batches.get(step.turn)).values()].map((group) => `${render(group)}\n`);
	const [old, fresh] = [blocksOf(before), blocksOf(fitted)];
	const excess = sum([...old, ...fresh].map((block) => block.length)) - budget;
	const cut = Math.ceil(excess / (budget / 2)) * (budget / 2);
	const dropped = excess > 0 ? takeWithin(old, cut, (block) => block.length).length + 1 : 0;
	return {
		stable: [`${digestText("conversation")}\n`, ...old.slice(dropped), ...fresh],
		rest: digestText("new", { steps: fitted.length, first: clip(oneLine(render(fitted.slice(0, 1))), 100) }),
	};
}

/** The steps of a job in parts that each fit the budget. A long prompt is spread over several parts, and never cut. */
export function splitToFit({ steps }: Conversation, budget: number): Step[][] {
	const pieces = steps.flatMap((step) => {
		if (step.role !== "user" || sizeOf(step) <= budget) return step;
		// A third leaves room for the indentation of a text that is all short lines.
		const lines = new RegExp(
			`[^]{1,${Math.floor(budget / 3) - 10}}(?:\\s|$)|[^]{1,${Math.floor(budget / 3) - 10}}`,
			"gu",
		);
		return (step.text.match(lines) ?? []).map((text) => ({ ...step, text }));
	});
	return portionsWithin(pieces, budget, sizeOf);
}
