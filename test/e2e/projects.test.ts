import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { learns, once, PNPM, warmTest as test } from "../support/fixtures.ts";
import { firstRequest, repository } from "../support/repositories.ts";
import { write } from "../support/sandbox.ts";
import { call, inTurn } from "../support/scripted-model.ts";

const url = (path) => `git@example.com:${path}.git`;
const lessonOf = (project, id = "hint_pnpm") => ({ ...PNPM, id, project });
const RATES = { summary: "Rates are whole cents", type: "workflow", detail: "Floats drift." };
const stored = (box) => box.store.entries("MEMORY.md").map(({ project, files, check }) => ({ project, files, check }));

test("the first prompt after a fork or a new URL has the lessons, and a usual start runs no git", async ({ box }) => {
	const shop = repository(box, "shop", { origin: url("me/shop"), upstream: url("acme/shop") });
	box.seed("MEMORY.md", lessonOf("example.com/acme/shop"));
	const trace = join(box.home, "git-ran");
	chmodSync(write(join(box.home, "bin/git"), `#!/bin/sh\ntouch ${trace}\nexec /usr/bin/git "$@"\n`), 0o755);
	box.env.PATH = `${join(box.home, "bin")}:${box.env.PATH}`;
	expect([(await firstRequest(box, shop)).sent, existsSync(trace)]).toEqual([
		expect.stringContaining(PNPM.summary),
		true,
	]);
	rmSync(trace);
	expect([(await firstRequest(box, shop)).sent, existsSync(trace)]).toEqual([
		expect.stringContaining(PNPM.summary),
		false,
	]);

	box.seed("MEMORY.md", lessonOf("example.com/me/shop"));
	shop.git("remote", "set-url", "origin", url("me/store"));
	expect(await firstRequest(box, shop)).toEqual({ sent: expect.stringContaining(PNPM.summary), stderr: "" });
});

test("a clone through an alias saves under the real name, and is not reviewed if that is off", async ({ box }) => {
	write(join(box.home, ".ssh/config"), "Host work\n  HostName example.com\n");
	const [shop, secret] = ["shop", "secret"].map((name) => repository(box, name, { origin: `git@work:acme/${name}` }));
	box.config({ disabledProjects: ["example.com/acme/secret"] });
	box.model.reviewer = learns(PNPM);
	await box.ask("No, use pnpm here", { cwd: secret.cwd });
	expect(box.model.reviews).toEqual([]);
	await box.ask("No, use pnpm here", { cwd: shop.cwd });
	expect(stored(box)).toEqual([{ project: "example.com/acme/shop" }]);
});

test("a project that was switched off stays off under a new name, until it is switched on", async ({ box }) => {
	const shop = repository(box, "shop", { origin: url("acme/shop") });
	box.seed("MEMORY.md", lessonOf("example.com/acme/shop"));
	await box.command("/hindsight off", shop);
	shop.git("remote", "set-url", "origin", url("me/store"));
	expect((await firstRequest(box, shop)).sent).not.toContain(PNPM.summary);
	const blog = repository(box, "blog");
	expect(await box.command("/hindsight project link example.com/acme/shop", blog)).toContain("is off in");
	await box.command("/hindsight on", shop);
	expect((await firstRequest(box, shop)).sent).toContain(PNPM.summary);
});

test("a session whose worktree is removed keeps its project", async ({ box }) => {
	const shop = repository(box, "shop", { origin: url("acme/shop") });
	const cwd = join(box.home, "worktree");
	shop.git("worktree", "add", cwd);
	const pi = await box.rpc({ cwd });
	await pi.command("/hindsight project");
	shop.git("worktree", "remove", cwd);
	expect(await pi.command("/hindsight project")).toContain("example.com/acme/shop (0 lessons, new lessons go here)");
});

test("a template's lessons are offered, and a link is made, undone, redone and removed", async ({ box }) => {
	box.config({ autoReflect: false });
	const [shop, blog] = ["shop", "blog"].map((name) =>
		repository(box, name, { origin: url(`me/${name}`), upstream: url("acme/starter") }),
	);
	box.seed("MEMORY.md", lessonOf("example.com/acme/starter"), {
		...RATES,
		id: "hint_rates",
		project: "example.com/me/blog",
	});
	write(box.store.path("PROJECTS.md"), "# My notes\n");
	const { sent, stderr } = await firstRequest(box, shop);
	expect([sent.includes(PNPM.summary), sent.includes(RATES.summary)]).toEqual([false, false]);
	expect(stderr).toContain("/hindsight project link example.com/acme/starter");

	const pi = await box.rpc(shop);
	expect(await pi.command("/hindsight project")).toMatch(
		/me\/shop \(0.*Others.*starter \(1 lesson, a remote.*me\/blog \(1/s,
	);
	expect(await pi.command(`/hindsight project link ${url("acme/starter")}`)).toContain("1 lesson more");
	expect(box.read("PROJECTS.md")).toBe("# My notes\n- link: example.com/acme/starter | example.com/me/shop\n");
	await pi.prompt("hello");
	expect(box.model.prompts.at(-1).system).toContain(PNPM.summary);
	expect(await pi.command("/hindsight undo")).toMatch(/Undone: Linked.*PROJECTS.md/s);
	expect([box.read("PROJECTS.md"), await pi.command("/hindsight list")]).toEqual([
		"# My notes\n",
		expect.stringContaining("No lessons"),
	]);
	await pi.command("/hindsight redo");
	expect(await pi.command("/hindsight list")).toContain(PNPM.summary);
	expect(await box.command("/hindsight project link example.com/acme/starter", blog)).toMatch(
		/linked with example.com\/me\/shop.*--yes/s,
	);

	expect(await pi.command("/hindsight project unlink example.com/acme/starter")).toContain("1 lesson fewer");
	expect(box.read("PROJECTS.md")).toBe("# My notes\n- apart: example.com/acme/starter | example.com/me/shop\n");
	expect((await firstRequest(box, shop)).stderr).toBe("");
	expect(await pi.command("/hindsight project link example.com/typo")).toContain("Nothing was linked");
	expect(await pi.command("/hindsight project unlink example.com/me/blog")).toContain("is not a name of this project");
	expect(await pi.command("/hindsight project link a | b")).toContain("cannot hold");
	write(box.store.path("PROJECTS.md"), "# My notes\n- link: alone\n");
	expect(await pi.command("/hindsight project")).toContain("PROJECTS.md:2 does not have two names");
});

test.for(["agent", "reviewer"])(
	"paths that the %s cites from a subfolder are stored from the root",
	async (who, { box }) => {
		const shop = repository(box, "shop");
		const cwd = join(shop.cwd, "services/billing");
		for (const file of [
			"src/rates.ts",
			"gen/api.ts",
			"package.json",
			"../../package.json",
			"../../docs/money.md",
			"../tax.ts",
		])
			write(join(cwd, file), "");
		const files = ["@src/rates.ts:12", "package.json", "docs/money.md", "../tax.ts", "src/*.ts"];
		box.model[who] = learns({ ...RATES, files, check: '{edit: ["gen/**", "!gen/keep.ts"]}' });
		await box.ask("No, rates are cents, and leave gen alone", { cwd });
		const billing = (path) => `services/billing/${path}`;
		expect(stored(box)).toEqual([
			{
				project: shop.cwd,
				files: [
					billing("src/rates.ts"),
					billing("package.json"),
					"docs/money.md",
					"services/tax.ts",
					billing("src/*.ts"),
				],
				check: { edit: [billing("gen/**"), `!${billing("gen/keep.ts")}`] },
			},
		]);
	},
);

test("lessons that were stored with a subfolder's or the home's paths are shown again, unless that is undone", async ({
	box,
}) => {
	const shop = repository(box, "shop", { origin: url("acme/shop") });
	for (const file of ["billing/src/rates.ts", "auth/src/rates.ts", "auth/keys.ts", "package.json"])
		write(join(shop.cwd, file), "");
	await box.ask("thanks", { cwd: join(shop.cwd, "billing"), args: ["--session-id", "old-session"] });
	const project = "example.com/acme/shop";
	box.seed(
		"MEMORY.md",
		{ ...RATES, id: "hint_rates", project, files: ["src/rates.ts"], session: "old-session" },
		{ id: "hint_keys", summary: "Rotate the keys", project, files: ["keys.ts"] },
		{ ...lessonOf(box.home), files: ["shop/package.json"] },
		{ id: "hint_both", summary: "Keep both in step", project: box.home, files: ["shop/package.json", "notes.md"] },
	);
	const before = box.read("MEMORY.md");
	const { sent, stderr } = await firstRequest(box, { cwd: join(shop.cwd, "auth") });
	expect(box.summaries().map((summary) => sent.includes(summary))).toEqual([true, true, true, false]);
	expect(stderr).toContain("3 lessons cited");
	expect(stored(box).slice(0, 3)).toEqual(
		["billing/src/rates.ts", "auth/keys.ts", "package.json"].map((file) => ({ project, files: [file] })),
	);
	await box.command("/hindsight undo", shop);
	await firstRequest(box, shop);
	expect(box.read("MEMORY.md")).toBe(before);
});

test("from the home folder, a lesson is filed under the repository that it cites, and shown in both", async ({
	box,
}) => {
	const shop = repository(box, "shop", { origin: url("acme/shop") });
	write(join(shop.cwd, "package.json"), "{}");
	write(join(shop.cwd, "gen/api.ts"), "");
	box.model.reviewer = learns({ ...PNPM, files: ["shop/package.json"], check: '{edit: ["shop/gen/**"]}' });
	await box.ask("No, use pnpm in the shop", { cwd: box.home });
	expect(stored(box)).toEqual([
		{ project: "example.com/acme/shop", files: ["package.json"], check: { edit: ["gen/**"] } },
	]);
	expect((await firstRequest(box, shop)).sent).toContain(PNPM.summary);

	box.model.agent = inTurn(
		call("read", { path: "shop/package.json" }),
		call("write", { path: "shop/gen/api.ts", content: "x" }),
	);
	expect((await firstRequest(box, { cwd: box.home })).sent).not.toContain(PNPM.summary);
	expect(box.model.prompts.at(-2).last).toContain(PNPM.summary);
	expect(readFileSync(join(shop.cwd, "gen/api.ts"), "utf8")).toBe("");
	expect(await box.command("/hindsight undo", { cwd: box.home })).toContain("Undone: Learned");

	await box.command("/hindsight off", shop);
	box.model.agent = learns({ ...RATES, files: ["~/shop/package.json"] });
	await firstRequest(box, { cwd: box.home });
	expect([box.model.prompts.at(-1).last, stored(box)]).toEqual([expect.stringContaining("switched hindsight off"), []]);
});

test("the folders of a dotfiles home are projects of their own, and keep what was filed under the home", async ({
	box,
}) => {
	repository(box, ".", { origin: url("me/dotfiles") });
	const [notes, taxes] = ["notes", "taxes"].map((name) => ({ cwd: join(box.home, name) }));
	write(join(notes.cwd, "todo.md"), "");
	mkdirSync(taxes.cwd);
	box.seed("MEMORY.md", { ...lessonOf("example.com/me/dotfiles"), files: ["notes/todo.md"] });
	for (const [{ cwd }, summary] of [
		[notes, "Date each note"],
		[{ cwd: box.home }, "Aliases go in zshrc"],
	]) {
		box.model.agent = learns({ ...RATES, summary });
		await firstRequest(box, { cwd });
	}
	box.model.agent = once("read", { path: "todo.md" });
	const shownIn = async (folder) => {
		const { sent } = await firstRequest(box, folder);
		return box
			.summaries()
			.filter((summary) => sent.includes(summary))
			.sort();
	};
	expect(await shownIn(notes)).toEqual(["Date each note", PNPM.summary]);
	expect(box.model.prompts.at(-1).last).toContain(PNPM.detail);
	expect(await shownIn(taxes)).toEqual([PNPM.summary]);
	expect(await shownIn({ cwd: box.home })).toEqual(["Aliases go in zshrc", PNPM.summary]);
	box.config({ disabledProjects: ["example.com/me/dotfiles"] });
	expect(await shownIn(notes)).toEqual([]);
});

test("learn reads the sessions of removed worktrees, and asks about a folder that it cannot place", async ({ box }) => {
	const shop = repository(box, "shop", { origin: url("acme/shop") });
	const [feature, scratch] = ["shop-feature", "scratch"].map((name) => join(box.home, name));
	shop.git("worktree", "add", "-b", "feature", feature);
	shop.git("worktree", "add", "--detach", scratch);
	for (const cwd of [feature, scratch]) {
		await box.ask(`an old task in ${cwd}`, { cwd, args: ["--no-extensions"] });
		shop.git("worktree", "remove", cwd);
	}
	const reviewed = () => box.model.reviews.map((request) => /\[user\] an old task in (.*)/.exec(request.text)[1]);
	expect(await box.command("/hindsight learn --yes", shop)).toContain(`project link <folder>\n  ${scratch}\n`);
	expect(reviewed()).toEqual([feature]);
	await box.command(`/hindsight project link ${scratch}`, shop);
	expect(await box.command("/hindsight learn --yes", shop)).not.toContain("left out");
	expect(reviewed()).toEqual([feature, scratch]);
});

test("learn reviews a session in Pi's first format once, though its entries have no ids", async ({ box }) => {
	const start = Date.now() - 60_000;
	const timestamp = (seconds) => new Date(start + seconds * 1000).toISOString();
	const said = ["No, use pnpm here", "I will.", "And never commit to main", "Understood."].map((text, at) => ({
		type: "message",
		timestamp: timestamp(at + 1),
		message: {
			role: at % 2 ? "assistant" : "user",
			content: [{ type: "text", text }],
			timestamp: start + (at + 1) * 1000,
			...(at % 2 && { stopReason: "stop" }),
		},
	}));
	const lines = [{ type: "session", id: "first-format", timestamp: timestamp(0), cwd: box.project }, ...said];
	write(
		join(box.agentDir, "sessions/--old--/old_first-format.jsonl"),
		`${lines.map((line) => JSON.stringify(line)).join("\n")}\n`,
	);
	expect(await box.command("/hindsight learn --yes")).toContain("Done");
	expect(await box.command("/hindsight learn --yes")).toContain("No session");
	expect(box.model.reviews.map(({ text }) => text)).toEqual([expect.stringContaining("never commit to main")]);
});
