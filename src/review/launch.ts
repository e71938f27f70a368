/** What a Pi tells the reviewer that it forks. */

import { readFileSync } from "node:fs";
import type { Api, Model } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { ifExists } from "../base/errors.ts";
import type { ModelChoice } from "./job.ts";

/** Makes a Pi a reviewer, and so keeps it from starting one. It holds the `Launch` as JSON. */
export const LAUNCH_VARIABLE = "PI_HINDSIGHT_REVIEWER";
export const KEY_VARIABLE = "PI_HINDSIGHT_REVIEWER_API_KEY";
export const VIRTUAL_API = "pi-virtual";

/** How a Pi reaches a model. The reviewer's must equal its parent's, or it would bill another account. */
export interface Access {
	baseUrl: string;
	source?: string;
	oauth: boolean;
	fromExtension: boolean;
}

export interface Launch {
	/** The `batchKeyOf` the jobs to work on. */
	batch: string;
	session: string;
	model: ModelChoice;
	access: Access;
	/** What `process.execPath` is started with. A reviewer that leaves work behind starts its successor with them. */
	args: string[];
	/** The working folder of the user's Pi, which a command for an API key or a header may be relative to. */
	parentFolder: string;
	/** The `localServer` on which the review gives way to the user's runs. */
	sharedServer?: string;
	/** The file that takes the reviewer's stderr. */
	stderr: string;
}

export function accessTo({ modelRegistry }: ExtensionContext, model: Model<Api>): Access {
	return {
		baseUrl: model.baseUrl,
		source: modelRegistry.getProviderAuthStatus(model.provider).source,
		oauth: modelRegistry.isUsingOAuth(model),
		fromExtension: model.api === VIRTUAL_API || modelRegistry.getRegisteredProviderIds().includes(model.provider),
	};
}

export function stderrTail(path: string): string {
	return (ifExists(() => readFileSync(path, "utf8")) ?? "").trim().slice(-400);
}
