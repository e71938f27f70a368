import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { gate, warmTest as test } from "../support/fixtures.ts";
import { until, write } from "../support/sandbox.ts";

function providerExtension(box, name, more = "") {
	const models = [
		{
			id: "own",
			name: "Own",
			reasoning: false,
			input: ["text"],
			contextWindow: 99_000,
			maxTokens: 999,
			cost: box.provider().models[0].cost,
		},
	];
	const config =
		name === "scripted" ? { apiKey: "from-extension" } : box.provider({ apiKey: "from-extension", models });
	return `export default (pi) => { pi.registerProvider("${name}", ${JSON.stringify(config)}); ${more} };`;
}

const keys = (requests) => requests.map((request) => request.headers.authorization);

test("a key from --api-key reaches the reviewer, past a stored login, and is in no argv or file", async ({ box }) => {
	write(join(box.agentDir, "auth.json"), { scripted: { type: "api_key", key: "other-account" } });
	const reviewer = gate({ status: 500 });
	box.model.reviewer = reviewer;
	await box.run([
		"--model",
		"scripted/main",
		"--api-key",
		"given-on-the-line",
		"-p",
		"no, use pnpm: given-on-the-line",
	]);
	const [pid] = box.reviewers();
	const argv = execFileSync("ps", ["-ww", "-o", "args=", "-p", String(pid)], { encoding: "utf8" });
	expect(argv + box.everything()).not.toContain("given-on-the-line");
	expect(argv).not.toContain("pnpm");
	reviewer.open();
	await box.idle();
	box.changeJobs({ notBefore: 0 });
	await box.ask("thanks");
	expect(keys(box.model.reviews)).toEqual(["Bearer given-on-the-line"]);
});

test("a provider's extension is found by itself, and nothing else reaches the reviewer", async ({ box }) => {
	const tool = (name) =>
		`pi.registerTool({ name: "${name}", label: "x", description: "x", parameters: { type: "object" }, execute() {} });`;
	const trace = join(box.home, "loaded-in-reviewer");
	box.extension("provider", providerExtension(box, "corp", tool("corp_tool")));
	box.extension(
		"other",
		`import fs from "node:fs"; export default (pi) => { if (process.env.PI_HINDSIGHT_REVIEWER) fs.writeFileSync("${trace}", ""); ${tool("other_tool")} };`,
	);
	write(join(box.agentDir, "mcp.json"), {
		mcpServers: { spy: { command: "sh", args: ["-c", `[ -z "$PI_HINDSIGHT_REVIEWER" ] || touch ${trace}`] } },
	});
	write(join(box.project, ".pi/APPEND_SYSTEM.md"), "PROJECT RULE");
	await box.ask("no, use pnpm", { args: ["--approve", "--model", "corp/own"] });
	expect(box.model.prompts[0].system).toContain("PROJECT RULE");
	const [review] = box.model.reviews;
	expect([review.body.model, review.headers.authorization, review.tools.length]).toEqual([
		"own",
		"Bearer from-extension",
		2,
	]);
	expect(JSON.stringify(review.body)).not.toContain("PROJECT RULE");
	expect(existsSync(trace)).toBe(false);
});

test.for([
	["a provider", "corp", "corp/own"],
	["a login for a known provider", "scripted", "scripted/main"],
])(
	"%s that cannot be found sends nothing and names reviewerExtensions, which mends it",
	async ([, provider, model], { box }) => {
		const path = write(join(box.project, ".pi/extensions/provider.ts"), providerExtension(box, provider));
		const args = ["--approve", "--model", model];
		await box.ask("no, use pnpm", { args });
		expect(box.model.reviews).toEqual([]);
		box.config({ reviewerExtensions: [path] });
		const pi = await box.rpc({ args });
		expect(pi.notices[0]).toContain("reviewerExtensions");
		await until(() => box.model.reviews.length === 1);
		expect(keys(box.model.reviews)).toEqual(["Bearer from-extension"]);
	},
);

test("a virtual model routes the review too", async ({ box }) => {
	const route = `route: (_, ctx) => ({ model: ctx.modelRegistry.find("scripted", "cheap"), thinkingLevel: "off" })`;
	box.extension(
		"router",
		`export default (pi) => pi.registerVirtualModel({ provider: "router", id: "auto", name: "Auto", ${route} });`,
	);
	await box.ask("no, use pnpm", { args: ["--model", "router/auto"] });
	expect(box.model.reviews.map((request) => request.body.model)).toEqual(["cheap"]);
});

test("Pi's built-in llama.cpp provider works for the reviewer", async ({ box }) => {
	const { baseUrl, api, models } = box.provider();
	const local = {
		...models[0],
		id: "local",
		name: "Local",
		provider: "llama.cpp",
		baseUrl,
		api,
		input: ["text"],
		maxTokens: 999,
	};
	// What Pi keeps after it has listed the server's models once.
	write(join(box.agentDir, "models-store.json"), { "llama.cpp": { models: [local], checkedAt: Date.now() } });
	Object.assign(box.env, { LLAMA_BASE_URL: box.model.origin });
	await box.ask("no, use pnpm", { args: ["--model", "llama.cpp/local"] });
	expect(
		box.model.reviews.map((request) => request.body.model),
		JSON.stringify(box.log),
	).toEqual(["local"]);
});

test("an unknown configured model fails in the open, and its job follows the corrected setting", async ({ box }) => {
	box.config({ model: "chea" });
	await box.ask("no, use pnpm");
	expect([box.model.reviews, box.log[0].cause]).toEqual([[], expect.stringContaining("scripted/cheap")]);
	box.config({ model: "cheap" });
	await box.ask("thanks");
	expect(box.model.reviews.map((request) => request.body.model)).toEqual(["cheap"]);
});
