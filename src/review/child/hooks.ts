/** Runs one review through Pi's hooks, from the digest to the last tool call. */

import type { ExtensionAPI, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { describe, Refusal } from "../../base/errors.ts";
import { runUpkeep } from "../../learn/upkeep.ts";
import { learnPatternTool, type SaveAttempt } from "../../tools/learn-pattern.ts";
import { recallTool } from "../../tools/recall.ts";
import { budgetFor, JOB_KINDS } from "../job.ts";
import { checkAccess, enterParentFolder, useParentKey } from "./access.ts";
import { registerCaching } from "./caching.ts";
import type { Digest } from "./digest.ts";
import { isNeedless, writeDigest } from "./message.ts";
import type { Reviewer } from "./reviewer.ts";
import { lessonTools } from "./tools.ts";

const MAX_REQUESTS = 4;

/** Providers word an overflow in many ways, but it is a bad request: never a rate limit, a login or a server fault. */
function mayBeOverflow(error: string): boolean {
	const status = /\b[45]\d\d\b/.exec(error)?.[0];
	return status ? ["400", "413", "422"].includes(status) : /context|too (?:long|large)|token limit/i.test(error);
}

/**
 * A tool's description holds its instructions, so a review that cannot use the tool pays for neither. Tools open the
 * cached prefix, so those for stored lessons depend on the project having any, and not on this review's turns.
 */
function unusableTools({ catalog, duties }: Reviewer): string[] {
	return [
		...(catalog.entries().length > 0 ? [] : ["amend_lesson", "retire_lesson", "rate_pattern"]),
		...(duties["watched rules"].instructions?.() ? [] : ["report_breach"]),
	];
}

export function registerReviewer(pi: ExtensionAPI, reviewer: Reviewer): void {
	const { attempt, settings } = reviewer;
	const { launch, result } = attempt;
	enterParentFolder(launch);
	let digest: Digest = { stable: [], rest: "" };
	let requests = 0;
	/** A save of this turn was narrowed, or met a near lesson that the digest lacked, so the model gets another turn. */
	let needsAnswer = false;
	const onSave = (save: SaveAttempt): void => {
		const { mends = [], near = [] } = save.learned ?? {};
		const isRetry = result.saves.some((earlier) => earlier.summary === save.summary);
		needsAnswer ||= !isRetry && (mends.length > 0 || near.some((entry) => !reviewer.seen.has(entry.id)));
		result.saves.push(save);
	};

	/** A call that works ends the review, which saves the closing request. A fault of ours fails it, to be retried. */
	const conclusive = (tool: ToolDefinition): ToolDefinition => ({
		...tool,
		async execute(...call) {
			attempt.stopIfBarred();
			try {
				return { ...(await tool.execute(...call)), terminate: !needsAnswer };
			} catch (error) {
				if (!(error instanceof Refusal)) result.cause ??= describe(error);
				throw error;
			}
		},
	});
	const changing = [
		learnPatternTool(() => reviewer.contextFor("learning"), onSave, ["mistake", "fix", "instruction"]),
		...lessonTools(reviewer, onSave),
		...Object.values(reviewer.duties).flatMap((duty) => duty.tools),
	];
	for (const tool of [...changing.map(conclusive), recallTool(() => reviewer)]) pi.registerTool(tool);

	pi.on("input", async (event, ctx) => {
		// The only input that we act on is the placeholder prompt that this process was started with.
		if (event.source === "extension" || attempt.jobs.length > 0) return { action: "handled" };
		try {
			const budget = budgetFor(ctx.model, settings.reviewContext === "full" ? Infinity : undefined);
			if (!(await attempt.begin(budget))) return { action: "handled" };
			if (await isNeedless(reviewer)) {
				attempt.end();
				return { action: "handled" };
			}
			checkAccess(ctx, launch);
			useParentKey(pi, ctx, launch);
			const unusable = unusableTools(reviewer);
			pi.setActiveTools(pi.getActiveTools().filter((name) => !unusable.includes(name)));
			digest = await writeDigest(reviewer);
			return { action: "transform", text: [...digest.stable, digest.rest].join("") };
		} catch (error) {
			result.cause = describe(error);
			attempt.end();
			return { action: "handled" };
		}
	});
	// Forced, so that it carries no folder, date or model name, and is the same in every review.
	pi.on("before_agent_start", () => ({ systemPrompt: reviewer.systemPrompt() }));
	registerCaching(pi, () => digest.stable);
	pi.on("before_provider_request", () => {
		attempt.stopIfBarred();
		attempt.giveWayIfNeeded();
	});
	pi.on("agent_end", () => attempt.leaveServer());
	pi.on("session_shutdown", () => reviewer.close());
	pi.on("session_before_compact", () => ({ cancel: true }));
	pi.on("cache_warming_decision", () => ({ action: "stop" }));

	pi.on("turn_end", ({ message, toolResults }, ctx) => {
		needsAnswer = false;
		if (message.role !== "assistant") return;
		if (message.usage.totalTokens > 0) result.spending.push(message.usage);
		if (message.stopReason === "error") result.cause ??= message.errorMessage ?? "The request failed.";
		if (message.stopReason === "length") result.cause ??= "The model's answer was cut off at its token limit.";
		result.mayHaveOverflowed ||= message.stopReason === "length" || mayBeOverflow(message.errorMessage ?? "");
		if (JOB_KINDS[reviewer.job.kind].endsAtFirstCall && toolResults.length > 0) {
			result.remarks.push("The model called a tool.");
			return ctx.abort();
		}
		const refused = toolResults.some((toolResult) => toolResult.isError);
		if (++requests === MAX_REQUESTS && refused && !result.cause) {
			result.cause = "The model kept making calls that could not be used.";
			result.hopeless = true;
		}
		// This also forestalls Pi's own retries, which would hold the slot. Ours come later, with back-off.
		if (result.cause || requests >= MAX_REQUESTS) ctx.abort();
	});

	pi.on("agent_settled", async () => {
		try {
			for (const duty of Object.values(reviewer.duties)) duty.finish?.();
			attempt.queue.removeLitter();
			if (JOB_KINDS[reviewer.job.kind].learns && !result.cause)
				await runUpkeep(reviewer.store, reviewer.project, settings.minConfidence, reviewer.origin);
		} catch (error) {
			reviewer.report(error);
		}
		attempt.end();
	});
}
