import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { installRuntime, isRuntimeInstalled } from "../../src/meaning/runtime.ts";
import { once, REFLOG, test } from "../support/fixtures.ts";
import { installerEnv } from "../support/installer-env.ts";
import { ROOT, write } from "../support/sandbox.ts";
import { call } from "../support/scripted-model.ts";
import { serveProxy } from "../support/servers.ts";

const PARAPHRASE = "I wiped out two days of my git history by accident, how can I restore it?";

/** On a busy machine a prompt would overrun its budget and go ahead on words, so every timer is stretched. */
const PATIENCE = `const usual = setTimeout;
export default () => { globalThis.setTimeout = (work, ms = 0, ...rest) => usual(work, Math.min(ms * 50, 2 ** 30), ...rest); };`;

const MODEL_FILE = "https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/main/config.json";
const obstacle = await fetch(MODEL_FILE, { signal: AbortSignal.timeout(15_000) }).then(
	(response) => (response.ok ? undefined : `status ${response.status}`),
	(error) => error.message,
);
if (obstacle)
	console.warn(`Left out: the test with the real embedding model, which cannot be downloaded here (${obstacle}).`);

describe.runIf(!obstacle)("with the real model", () => {
	// The download is kept between runs.
	const kept = join(ROOT, ".cache", "semantic");

	test.runIf(process.allowedNodeEnvironmentFlags.has("--use-env-proxy"))(
		"the model is downloaded through HTTPS_PROXY",
		{ timeout: 900_000 },
		async ({ box }) => {
			if (!isRuntimeInstalled(kept)) await installRuntime(kept);
			mkdirSync(box.store.statePath("semantic"), { recursive: true });
			symlinkSync(join(kept, "node_modules"), box.store.statePath("semantic", "node_modules"));
			const proxy = await serveProxy(box);
			const answer = await box.command("/hindsight semantic on --yes", { env: { HTTPS_PROXY: proxy.address } });
			expect(proxy.asked).toContain("huggingface.co:443");
			expect(answer).toContain("The settings are unchanged");
		},
	);

	test("a paraphrase finds its lesson, for the prompt, recall and the reviewer, and a rewording is shown its twin", {
		timeout: 900_000,
	}, async ({ box }) => {
		for (const folder of [kept, box.store.statePath()]) mkdirSync(folder, { recursive: true });
		symlinkSync(kept, box.store.statePath("semantic"));
		const flaky = {
			id: "hint_flaky",
			summary: "Retry flaky browser tests once before investigating",
			project: box.project,
		};
		const cache = {
			id: "hint_cache",
			summary: "Enable the response cache in the staging environment",
			project: box.project,
		};
		box.seed("MEMORY.md", REFLOG, flaky, cache);
		await box.ask(PARAPHRASE);
		expect(box.model.prompts[0].last).toBe(PARAPHRASE);

		expect(await box.command("/hindsight semantic on --yes", { env: installerEnv() })).toContain(
			"3 lessons are embedded",
		);
		box.config({ alwaysShownChars: 0, semantic: true, autoReflect: false });
		const pi = await box.rpc({ args: ["-e", write(join(box.home, "patience.ts"), PATIENCE)] });
		const withMeaning = async (prompt) => {
			await pi.prompt(prompt);
			expect(await pi.command("/hindsight why")).toMatch(/meaning -?\d/);
			return box.model.prompts.at(-1).last;
		};
		expect(await withMeaning("write a haiku about autumn")).not.toContain("<hindsight>");
		expect(await withMeaning(PARAPHRASE)).toContain("hint_reflog");
		box.model.agent = once("recall", { query: "the UI suite fails intermittently" });
		await pi.prompt("thanks");
		expect(box.model.prompts.at(-1).last).toContain("hint_flaky");
		await pi.quit();

		box.config({ semantic: true, inject: false });
		box.model.agent = () => "Done.";
		const opposite = "Disable the response cache in the staging environment";
		const summaries = ["Before you investigate a browser test that is flaky, rerun it a single time", opposite];
		box.model.reviewer = ({ afterTool }) =>
			afterTool ? "Done." : { calls: summaries.flatMap((summary) => call("learn_pattern", { summary }).calls) };
		await box.ask("the UI suite fails intermittently");
		expect(box.model.reviews.at(-1).text).toContain("hint_flaky");
		expect(box.summaries().slice(3).sort()).toEqual(summaries);
	});
});
