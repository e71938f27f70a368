import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished } from "vitest";
import { installRuntime, isRuntimeInstalled } from "../../src/meaning/runtime.ts";
import { once, PNPM, test } from "../support/fixtures.ts";
import { installerEnv } from "../support/installer-env.ts";
import { ROOT, until } from "../support/sandbox.ts";
import { call, never } from "../support/scripted-model.ts";

const REFLOG = {
	id: "hint_reflog",
	summary: "Recover lost commits with git reflog",
	when: "work disappeared after a reset or rebase",
};
const PARAPHRASE = "I wiped out two days of my git history by accident, how can I restore it?";

/** Scripted vectors: texts on one listed subject are the same, and any other is unlike all. It proves plumbing only. */
function serveEmbeddings(box) {
	const embedded = [];
	box.model.other = (_url, { input }) => {
		embedded.push(...input);
		const place = (text) => (/reflog|history/.test(text) ? 0 : 1 + (embedded.indexOf(text) % 199));
		return {
			data: input.map((text, index) => ({
				index,
				embedding: Array.from({ length: 200 }, (_, at) => Number(at === place(text))),
			})),
		};
	};
	return embedded;
}

test("a server is asked for first, only changed lessons are embedded again, and the cache can be deleted", async ({
	box,
}) => {
	const embedded = serveEmbeddings(box);
	box.config({ alwaysShownChars: 0, autoReflect: false });
	box.seed("MEMORY.md", REFLOG, { id: "hint_pnpm", ...PNPM });
	const turnOn = `/hindsight semantic on ${box.model.origin}/v1 scripted-vectors`;
	expect([await box.command(turnOn), embedded]).toEqual([expect.stringContaining("every prompt are sent"), []]);
	expect(await box.command(`${turnOn} --yes`)).toContain("2 lessons are embedded");

	box.seed("MEMORY.md", REFLOG, { id: "hint_pnpm", ...PNPM, summary: "Use bun" });
	embedded.length = 0;
	await box.ask("my history is gone, DB_PASSWORD=swordfish");
	expect(box.model.prompts[0].last).toContain("hint_reflog");
	expect(embedded.join()).toContain("Use bun");
	expect(embedded.join()).not.toMatch(/reflog|swordfish/);

	rmSync(box.store.statePath("vectors"), { recursive: true });
	expect(await box.command("/hindsight semantic status")).toContain("0 of 2");
	await box.ask("my history is gone");
	expect(box.model.prompts[1].last).toContain("hint_reflog");
	await box.ask(["/hindsight semantic off", "my history is gone"]);
	expect(box.model.prompts[2].last).toBe("my history is gone");
});

test.for([
	[
		"slow",
		(box) => Object.assign(box.model, { other: never }) && { semanticUrl: box.model.origin },
		/not ready in time/,
	],
	["failing", (box) => ({ semanticUrl: box.model.origin }), /answered 404/],
	["missing", () => ({}), /not installed.*semantic on/],
])(
	"with a %s model the prompt goes ahead on words, and the user is told once",
	async ([, arrange, message], { box }) => {
		box.config({ alwaysShownChars: 0, autoReflect: false, semantic: true, ...arrange(box) });
		box.seed("MEMORY.md", REFLOG, { id: "hint_pnpm", ...PNPM });
		const { stderr, code } = await box.ask(["install lodash", "recover lost commits"]);
		expect([code, stderr.trim().split("\n")]).toEqual([0, [expect.stringMatching(message)]]);
		expect(box.model.prompts[1].text).toMatch(/hint_pnpm.*hint_reflog/s);
	},
);

async function listen(server) {
	await new Promise((done) => server.listen(0, "127.0.0.1", done));
	onTestFinished(() => void server.close());
	return `http://127.0.0.1:${server.address().port}`;
}

/** A proxy that reaches the scripted model alone. */
async function serveProxy(box) {
	const { host, hostname, port } = new URL(box.model.origin);
	const asked = [];
	const server = createServer().on("connect", ({ url }, socket) => {
		asked.push(url);
		socket.on("error", () => socket.destroy());
		if (url !== host) return socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
		const target = connect(Number(port), hostname).on("error", () => socket.destroy());
		socket.write("HTTP/1.1 200 OK\r\n\r\n");
		socket.pipe(target).pipe(socket);
	});
	return { asked, address: await listen(server) };
}

test("a server is reached through the proxy, unless NO_PROXY names it", async ({ box }) => {
	serveEmbeddings(box);
	const proxy = await serveProxy(box);
	const turnOn = `/hindsight semantic on ${box.model.origin} scripted-vectors --yes`;
	const env = { HTTP_PROXY: proxy.address, HTTPS_PROXY: proxy.address };
	const { host, hostname } = new URL(box.model.origin);
	expect(await box.command(turnOn, { env: { ...env, NO_PROXY: hostname } })).toContain("is on");
	expect(proxy.asked).toEqual([]);
	expect(await box.command(turnOn, { env })).toContain("is on");
	expect(proxy.asked).toContain(host);
});

test("a lesson or a prompt that the server refuses as too long is shortened, and meaning stays on", async ({ box }) => {
	serveEmbeddings(box);
	const strict = createServer(async (request, response) => {
		const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
		if (body.input.some((text) => text.length > 200)) return response.writeHead(500).end("input is too large");
		response.end(JSON.stringify(box.model.other(request.url, body)));
	});
	box.config({ alwaysShownChars: 0, autoReflect: false });
	box.seed("MEMORY.md", { ...REFLOG, detail: "Look for the last good state. ".repeat(20) });
	const turnOn = `/hindsight semantic on ${await listen(strict)} scripted-vectors --yes`;
	expect(await box.command(turnOn)).toContain("1 lesson is embedded");
	const { stderr } = await box.ask(["bake some bread ".repeat(50), "my history is gone"]);
	expect(stderr).toBe("");
	expect(box.model.prompts.map(({ last }) => last.includes("hint_reflog"))).toEqual([false, true]);
});

test("an Intel Mac is told that the runtime has no build for it, before any download", async ({ box }) => {
	const intelMac = join(box.home, "intel-mac.cjs");
	writeFileSync(
		intelMac,
		'Object.defineProperties(process, { platform: { value: "darwin" }, arch: { value: "x64" } });',
	);
	const env = { NODE_OPTIONS: `--require ${intelMac}` };
	expect(await box.command("/hindsight semantic on --yes", { env })).toMatch(/no build for Intel Macs.*Ollama/);
	expect(existsSync(box.store.statePath("semantic"))).toBe(false);
});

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
		const pi = await box.rpc();
		// On a busy machine any one prompt may overrun its budget, so each is given until the model took part.
		const withMeaning = (prompt) =>
			until(async () => {
				await pi.prompt(prompt);
				return /meaning -?\d/.test(await pi.command("/hindsight why")) && box.model.prompts.at(-1).last;
			});
		expect(await withMeaning("write a haiku about autumn")).not.toContain("<hindsight>");
		expect(await withMeaning(PARAPHRASE)).toContain("hint_reflog");
		box.model.agent = once("recall", { query: "the UI suite fails intermittently" });
		await until(() => pi.prompt("thanks").then(() => box.model.prompts.at(-1).last.includes("hint_flaky")));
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
