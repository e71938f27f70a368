/** Tells the user what checks do: to recorded calls, to one command, and not at all. Nothing here runs a command. */

import { safeText } from "../base/secrets.ts";
import { clip, count, present } from "../base/strings.ts";
import { actionOf } from "../checks/action.ts";
import { asCheckedCall } from "../checks/checked-call.ts";
import type { Finding } from "../checks/evaluator.ts";
import { Gate } from "../checks/gate.ts";
import { armedRules } from "../checks/hooks.ts";
import { nameOfCall, otherSessions, previewCheck } from "../checks/preview.ts";
import type { Session } from "../core/session.ts";
import { HARMLESS_TOOLS } from "../inject/renderers.ts";
import { type Check, conditionsOf } from "../store/check.ts";
import type { Entry } from "../store/entry.ts";
import { type Recorded, stepsOf } from "../transcript/turns.ts";
import { fileAndLine, ruleLine } from "./describe.ts";
import type { Features } from "./invocation.ts";

const EXAMPLES = 5;

/** This project's latest sessions, with the present one last. */
export function recentSessions({ session: { ctx, project }, transcript }: Features): Recorded[] {
	const others = otherSessions(ctx.sessionManager.getSessionFile(), project.root);
	return [...others, { steps: stepsOf(transcript.turns()), cwd: ctx.cwd }].filter(({ steps }) => steps.length > 0);
}

export function inRecentSessions(features: Features, lesson: Entry, check: Check): string {
	const root = features.session.catalog.rootOf(lesson);
	if (!root) return "It is for another project, so it was not tried on these sessions.";
	const sessions = recentSessions(features);
	if (sessions.length === 0) return "There is no recent session here to try it on.";
	const rule = { check, root, everywhere: !lesson.project };
	const { calls, held, editingRuns, remindedRuns } = previewCheck(rule, sessions);
	const reminding = conditionsOf(check).map(({ kind }) => kind === "after" || kind === "also");
	const effects = present(
		reminding.includes(true) && `sent the agent back in ${remindedRuns} of ${count(editingRuns, "run")} with edits`,
		reminding.includes(false) && `held ${held.length} of ${count(calls.length, check.run ? "command" : "edit")}`,
	);
	const examples = [...Map.groupBy(held.toReversed(), ({ call }) => clip(nameOfCall(call), 66))].slice(0, EXAMPLES);
	return [
		`In ${count(sessions.length, "recent session")} it would have ${effects.join(", and ")}.`,
		...examples.map(([name, { length }]) => `  ${length}× ${name}`),
	].join("\n");
}

function wayPast({ condition, missing }: Finding): string[] {
	const choices = missing.map((all) => all.join(" and ")).join(", or ");
	if (condition.kind === "asked") return [`    unless your prompt says ${condition.words.join(" or ")}`];
	return choices ? [`    until the agent has ${condition.kind === "reads" ? "read" : "run"} ${choices}`] : [];
}

export function tryCommand(session: Session, command: string): string {
	if (!session.switches.inject) return "It would run: checks are off here. See /hindsight config.";
	const rules = armedRules(session);
	const action = actionOf({ name: "bash", input: { command } }, session.ctx.cwd, { hasRun: false });
	const { evaluator } = new Gate(session);
	// The command would come with a prompt that has not been typed yet.
	evaluator.typed = [];
	const findings = evaluator.holds(rules, action);
	const lines = rules
		.filter((rule) => evaluator.matched(rule, action).length > 0)
		.flatMap(({ id, lesson }) => {
			const own = findings.filter(({ rule }) => rule.id === id);
			const state = own.length === 0 ? "matches, but does not hold it now" : lesson.enforced ? "enforced" : "holds it";
			return [
				`  ${ruleLine(lesson, fileAndLine(lesson, session), state)}`,
				...new Set(own.flatMap(wayPast).map(safeText)),
			];
		});
	if (findings.length === 0) return ["It would run. No check holds it.", ...lines].join("\n");
	const isFirm = findings.some(({ rule }) => rule.lesson.enforced);
	const pass = isFirm ? "Only you could let it through." : "The agent could pass by insisting.";
	return [`It would be held. ${pass}`, ...lines].join("\n");
}

interface Schema {
	type?: string;
	properties?: Record<string, Schema>;
	required?: string[];
	items?: Schema;
	anyOf?: Schema[];
}

/** Arguments that fit a tool's schema. The text passes for a command, a path and a patch alike. */
function sampleOf({ type, properties, required = [], items, anyOf }: Schema, withOptional: boolean): unknown {
	if (anyOf?.[0]) return sampleOf(anyOf[0], withOptional);
	if (items) return [sampleOf(items, withOptional)];
	if (!properties) return String(type).includes("string") ? "*** Add File: sample" : undefined;
	const given = Object.entries(properties).filter(([key]) => withOptional || required.includes(key));
	return Object.fromEntries(given.map(([key, schema]) => [key, sampleOf(schema, withOptional)]));
}

/** Undefined if checks can see all that the active tools do. */
export function uncheckedTools({ pi, toolNames }: Session): string | undefined {
	const active = pi.getActiveTools().filter((name) => ![...HARMLESS_TOOLS, ...toolNames].includes(name));
	const isChecked = (name: string, schema: Schema): boolean =>
		[false, true].some((withOptional) => asCheckedCall(name, Object(sampleOf(schema, withOptional))));
	const names = pi
		.getAllTools()
		.flatMap(({ name, parameters }) => (active.includes(name) && !isChecked(name, parameters as Schema) ? name : []));
	return names.length > 0 ? `No check can hold a call of these active tools: ${names.join(", ")}.` : undefined;
}
