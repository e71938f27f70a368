/** Makes sure that a reviewer reaches exactly the model and account of its parent, or none. */

import { isDeepStrictEqual } from "node:util";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { tolerate } from "../../base/errors.ts";
import { modelName } from "../job.ts";
import { accessTo, KEY_VARIABLE, type Launch } from "../launch.ts";

export const EXTENSION_ADVICE =
	"If an extension provides this model or its login, name it in the reviewerExtensions setting.";

/**
 * Pi runs the command for a key or a header, such as `!./scripts/token`, in the process's folder. What it loads goes
 * by the folder that it was started in, which stays ours.
 */
export function enterParentFolder(launch: Launch): void {
	tolerate(["ENOENT", "ENOTDIR", "EACCES"], () => process.chdir(launch.parentFolder));
}

/** `--model` matches loosely and lets unknown ids through. */
export function checkAccess(ctx: ExtensionContext, launch: Launch): void {
	const name = modelName(launch.model);
	if (!ctx.model || modelName(ctx.model) !== name || !ctx.modelRegistry.find(launch.model.provider, launch.model.id)) {
		throw new Error(`The reviewer does not have the model ${name}. ${EXTENSION_ADVICE}`);
	}
	if (!isDeepStrictEqual(JSON.parse(JSON.stringify(accessTo(ctx, ctx.model))), launch.access)) {
		throw new Error(
			`The reviewer would reach ${name} by another address or account, so it sent nothing. ${EXTENSION_ADVICE}`,
		);
	}
}

/** Puts the parent's key in the place of the stand-in in our arguments, or of a stored command's result. */
export function useParentKey(pi: ExtensionAPI, ctx: ExtensionContext, launch: Launch): void {
	const key = process.env[KEY_VARIABLE];
	const provider = ctx.modelRegistry.getProvider(launch.model.provider);
	const original = provider?.auth.apiKey;
	if (!key || !provider || !original) return;
	const withKey = <Input extends Parameters<typeof original.resolve>[0]>(input: Input): Input => ({
		...input,
		credential: { ...input.credential, type: "api_key", key },
	});
	const { check } = original;
	const apiKey: typeof original = {
		...original,
		check: check && ((input) => check(withKey(input))),
		resolve: (input) => original.resolve(withKey(input)),
	};
	pi.registerProvider({ ...provider, auth: { ...provider.auth, apiKey } });
}
