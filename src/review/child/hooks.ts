/** This extension inside a forked reviewer. None of a session's hooks are there, so it cannot start another review. */

import type { ExtensionAPI, ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { describe, Refusal } from "../../base/errors.ts";
import type { Settings } from "../../base/settings.ts";
import { storeFolder } from "../../core/core.ts";
import { runUpkeep } from "../../learn/upkeep.ts";
import { writeJournalTool } from "../../notebooks/journal.ts";
import { Store } from "../../store/store.ts";
import { learnPatternTool } from "../../tools/learn-pattern.ts";
import { proposeChangeTool } from "../../tools/propose-change.ts";
import { ratePatternTool } from "../../tools/rate-pattern.ts";
import { recallTool } from "../../tools/recall.ts";
import { textOf } from "../../transcript/transcript.ts";
import type { Order } from "../parent/fork.ts";
import { ReviewQueue } from "../queue.ts";
import { checkAccess, useParentKey } from "./access.ts";
import { Attempt } from "./attempt.ts";
import { Assignment } from "./reviewer.ts";

const MAX_REQUESTS = 4;
const DIGEST_LIMIT = 60_000;
/** The system prompt, the tools, the stored entries and the answer. */
const RESERVED_TOKENS = 5000;
const CHARACTERS_PER_TOKEN = 2.5;

/** How many characters of conversation a review may hold. */
function budgetOf(ctx: ExtensionContext, settings: Settings): number {
	const window = Math.max(((ctx.model?.contextWindow || 32_000) - RESERVED_TOKENS) * CHARACTERS_PER_TOKEN, 4000);
	return settings.reviewContext === "full" ? window : Math.min(window, DIGEST_LIMIT);
}

export function registerReviewer(pi: ExtensionAPI, order: Order): void {
	const attempt = new Attempt(new ReviewQueue(new Store(storeFolder())), order);
	const { result, settings } = attempt;
	let assignment: Assignment | undefined;
	let requests = 0;
	const current = (): Assignment => {
		if (!assignment) throw new Error("The review has not begun.");
		return assignment;
	};

	/** A call that works ends the review, which saves the closing request. A fault of ours fails it, to be retried. */
	const conclusive = (tool: ToolDefinition): ToolDefinition => ({
		...tool,
		async execute(...call) {
			try {
				return { ...(await tool.execute(...call)), terminate: true };
			} catch (error) {
				if (!(error instanceof Refusal)) result.cause ??= describe(error);
				throw error;
			}
		},
	});
	pi.registerTool(conclusive(learnPatternTool(() => current().occasion)));
	pi.registerTool(recallTool(current));
	pi.registerTool(conclusive(ratePatternTool(() => current().ratingOccasion)));

	pi.registerTool(conclusive(proposeChangeTool((tidying) => current().propose(tidying))));
	pi.registerTool(conclusive(writeJournalTool((...entry) => current().writeJournal(...entry))));

	pi.on("input", async (event, ctx) => {
		// Whatever a provider's extension may send is no work of ours.
		if (event.source === "extension" || attempt.jobs.length > 0) return { action: "handled" };
		try {
			const budget = budgetOf(ctx, settings);
			if (!(await attempt.begin(budget))) return { action: "handled" };
			checkAccess(ctx, order);
			useParentKey(pi, ctx, order);
			assignment = new Assignment(attempt);
			return { action: "transform", text: await assignment.message(budget) };
		} catch (error) {
			result.cause = describe(error);
			attempt.end();
			return { action: "handled" };
		}
	});
	// Forced, so that it carries no folder, date or model name, and is the same in every review.
	pi.on("before_agent_start", () => ({ systemPrompt: current().systemPrompt() }));
	pi.on("context", ({ messages }) => ({ messages: messages.filter((message) => message.role !== "custom") }));
	pi.on("session_shutdown", () => assignment?.close());
	pi.on("session_before_compact", () => ({ cancel: true }));
	pi.on("cache_warming_decision", () => ({ action: "stop" }));

	pi.on("turn_end", ({ message, toolResults }, ctx) => {
		if (message.role !== "assistant") return;
		if (message.usage.totalTokens > 0) result.spending.push(message.usage);
		if (message.stopReason === "error") result.cause ??= message.errorMessage ?? "The request failed.";
		if (message.stopReason === "length") result.cause ??= "The model's answer was cut off at its token limit.";
		if (current().job.kind === "check" && toolResults.length > 0) {
			result.remarks.push("The model called a tool.");
			return ctx.abort();
		}
		const refused = toolResults.find((toolResult) => toolResult.isError);
		if (++requests === MAX_REQUESTS && refused && !result.cause) {
			result.cause = `The model kept making a call that was refused: ${textOf(refused.content)}`;
			result.hopeless = true;
		}
		// This also forestalls Pi's own retries, which would hold the slot. Ours come later, with back-off.
		if (result.cause || requests >= MAX_REQUESTS) ctx.abort();
	});

	pi.on("agent_settled", async () => {
		const { job, occasion } = current();
		try {
			attempt.desk.removeLitter();
			const learns = job.kind === "review" || job.kind === "past";
			if (learns && !result.cause)
				await runUpkeep(occasion.store, job.project, settings.minConfidence, occasion.origin);
		} catch (error) {
			attempt.desk.notices.post({ project: job.project.name, level: "warning", text: describe(error) });
		}
		attempt.end();
	});
}
