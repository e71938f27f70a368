import { existsSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect } from "vitest";
import { PNPM, REFLOG, warmTest as test } from "../support/fixtures.ts";
import { never } from "../support/scripted-model.ts";
import { listen, serveProxy } from "../support/servers.ts";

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
