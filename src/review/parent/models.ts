/** Finds the reviewer's model by name. */

import type { Api, Model } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { fuzzyFilter } from "@earendil-works/pi-tui";
import { clip } from "../../base/strings.ts";
import type { Session } from "../../core/session.ts";
import { type ModelChoice, modelName } from "../job.ts";

/** Each letter costs a search of all names, and a longer start does not find better matches. */
const COMPARED_LETTERS = 48;

/** The names most like a mistyped one: those that contain its letters in order, else a shorter start of it. */
export function nearNames(typed: string, names: string[]): string[] {
	for (
		let length = Math.min(typed.length, COMPARED_LETTERS);
		length >= Math.min(3, typed.length) && length > 0;
		length--
	) {
		const near = fuzzyFilter(names, typed.slice(0, length), (name) => name);
		if (near.length > 0) return near.slice(0, 5);
	}
	return [];
}

export function unknownModel(ctx: ExtensionContext, name: string): Error {
	const usable = ctx.modelRegistry.getAvailable().map(modelName);
	const near = [
		...new Set([...nearNames(name, usable), ...nearNames(name, ctx.modelRegistry.getAll().map(modelName))]),
	];
	const hint = near.length > 0 ? `Near matches: ${near.slice(0, 5).join(", ")}.` : "See pi --list-models.";
	return new Error(`Pi knows no model "${clip(name, 200)}". ${hint} Choose one with /hindsight config set-model.`);
}

/** By exact id or `provider/id`. Where several providers have the id, the session's or the only usable one. */
export function findModel(ctx: ExtensionContext, name: string, provider: string = ""): Model<Api> | undefined {
	const models = ctx.modelRegistry.getAll().filter((model) => !provider || model.provider === provider);
	const byId = models.filter((model) => model.id === name);
	const usable = byId.filter((model) => ctx.modelRegistry.hasConfiguredAuth(model));
	return (
		models.find((model) => modelName(model) === name) ??
		byId.find((model) => model.provider === ctx.model?.provider) ??
		(usable.length === 1 ? usable[0] : byId.length === 1 ? byId[0] : undefined)
	);
}

/** The configured model, else the session's. An unknown one is kept as it is, to fail in the open later. */
export function reviewerModel({ ctx, settings }: Session): ModelChoice {
	const wanted = {
		provider: settings.provider || (ctx.model?.provider ?? ""),
		id: settings.model || (ctx.model?.id ?? ""),
	};
	const { provider, id } = (settings.model && findModel(ctx, settings.model, settings.provider)) || wanted;
	return { provider, id };
}
