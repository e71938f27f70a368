import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect } from "vitest";
import { isRunning } from "../../src/base/processes.ts";
import { DAY } from "../../src/base/time.ts";
import { readState, saveState } from "../../src/sync/state.ts";
import { unsentNotice } from "../../src/sync/unsent.ts";
import { warmTest as base } from "../support/fixtures.ts";
import { Sandbox, until, write } from "../support/sandbox.ts";
import { HAS_TMUX, Terminal } from "../support/terminal.ts";

/** `box` and `other` are two machines, and neither has a git identity. */
const test = base.extend({
	// biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
	other: async ({}, use) => {
		const other = await Sandbox.create();
		await use(other);
		await other.dispose();
	},
	url: async ({ box }, use) => {
		const url = join(box.home, "my lessons.git");
		box.git("init", "--bare", url);
		await use(url);
	},
});

function hook(url, name, script) {
	fs.chmodSync(write(join(url, "hooks", name), `#!/bin/sh\n${script}\n`), 0o755);
}

function add(box, id, summary) {
	const content = { type: "workflow", confidence: 0.6, tags: [], summary, detail: "" };
	return box.store.change({}, (draft) => draft.add("MEMORY.md", content, id));
}

function helped(box, times) {
	return box.store.change({}, (draft) => draft.patch(box.store.live()[0], { helped: times }));
}

async function agreeing(box) {
	const pi = await box.rpc();
	pi.answer = () => ({ confirmed: true });
	return pi;
}

function questions(pi) {
	return pi.events.filter((event) => event.method === "confirm").map(({ title, message }) => `${title}\n${message}`);
}

test("two stores that began apart are joined, and the agent gets the other machine's lesson", async ({
	box,
	other,
	url,
}) => {
	write(
		box.store.path("MEMORY.md"),
		"§ hint_a\ncheck: {run: [npm install]}\nenforced: true\n---\nUse pnpm to install packages\n\n§ hint_p\nproject: /nowhere/shop\n---\nLint first\n",
	);
	write(box.store.path("PROJECTS.md"), "My links\n");
	box.config({ autoReflect: false });
	other.config({ autoReflect: false });
	other.seed("MEMORY.md", { id: "hint_b", summary: "Restart redis" });
	const inRemote = (...args) => box.git("--git-dir", url, ...args);

	expect(await box.command(`/hindsight sync ${url}`)).toMatch(
		/Sends: 2 new lessons, text in PROJECTS.md[\s\S]*Add --yes/,
	);
	expect(inRemote("for-each-ref")).toBe("");
	expect(await box.command(`/hindsight sync ${url} --yes`)).toContain("A purge does not reach git's history");
	expect(inRemote("ls-tree", "-r", "--name-only", "HEAD")).toBe(".hindsight-sync.json\nMEMORY.md\nPROJECTS.md\n");
	expect(fs.globSync("**/{.git,HEAD}", { cwd: box.store.folder })).toEqual([]);

	const pi = await other.rpc();
	expect(await pi.command("/hindsight sync")).toContain("Sync is not set up");
	expect(await pi.command(`/hindsight sync ${url}`)).toBe("Nothing was changed.");
	pi.answer = () => ({ confirmed: true });
	const report = await pi.command(`/hindsight sync ${url}`);
	expect(report).toMatch(/Sent: 1 new lesson\.\nReceived: 2 new lessons/);
	expect(report).toMatch(/new hint_a: Use pnpm to install packages \(enforced check: .*npm install/);
	expect(report).toContain("a folder that this machine does not have: /nowhere/shop");
	expect(await pi.command("/hindsight sync")).toContain("Already in sync");
	expect(questions(pi)).toHaveLength(2);

	expect(await pi.command("/hindsight undo")).toContain("Undone: Sync: 2 new lessons");
	expect([other.summaries(), other.read("PROJECTS.md")]).toEqual([["Restart redis"], ""]);
	expect(await pi.command("/hindsight sync")).toMatch(/Sent: nothing\.\nReceived: 2 new lessons/);
	expect(await box.command("/hindsight sync")).toContain("new hint_b: Restart redis");
	expect(box.read("MEMORY.md")).toBe(other.read("MEMORY.md"));

	await pi.prompt("Install the packages with pnpm");
	expect(JSON.stringify(other.model.requests)).toContain("Use pnpm to install packages");
	expect(await pi.command("/hindsight sync off")).toContain("no longer syncs");
	expect(await pi.command("/hindsight sync")).toContain("Sync is not set up");
});

test("a push that is overtaken is made again, and one that is refused changes nothing", async ({ box, other, url }) => {
	const [first, second] = [await agreeing(box), await agreeing(other)];
	await add(box, "hint_a", "One");
	await add(other, "hint_b", "Two");
	// The second machine has fetched when it asks, and the first one pushes before it gets its answer.
	second.answer = () => ({ id: "unanswered" });
	const asked = second.next((event) => event.method === "confirm");
	const report = second.command(`/hindsight sync ${url}`);
	const { id } = await asked;
	await first.command(`/hindsight sync ${url}`);
	second.child.stdin.write(`${JSON.stringify({ type: "extension_ui_response", id, confirmed: true })}\n`);
	expect(await report).toMatch(/Sent: 1 new lesson\.\nReceived: 1 new lesson/);

	await add(box, "hint_c", "Three");
	const before = box.read("MEMORY.md");
	hook(url, "pre-receive", "echo The branch is protected; exit 1");
	expect(await first.command("/hindsight sync")).toMatch(
		/Could not push to .* as they were\.\n.*The branch is protected/,
	);
	expect(box.read("MEMORY.md")).toBe(before);
	expect(await first.command(`/hindsight sync ${url}-missing`)).toContain("Could not read");
	hook(url, "pre-receive", "exit 0");
	await first.command("/hindsight sync");
	expect(box.summaries().sort()).toEqual(["One", "Three", "Two"]);
});

test("the store is free while git waits, and a kill after the push counts nothing twice", async ({
	box,
	other,
	url,
}) => {
	await add(box, "hint_a", "One");
	const [first, second] = [await agreeing(box), await agreeing(other)];
	for (const pi of [first, second]) await pi.command(`/hindsight sync ${url}`);
	await helped(other, 2);
	await second.command("/hindsight sync");
	await helped(box, 1);
	const waiting = join(box.home, "waiting");
	hook(url, "post-receive", `touch '${waiting}'; while [ -e '${waiting}' ]; do sleep 0.1; done`);
	first.command("/hindsight sync");
	await until(() => fs.existsSync(waiting));
	await add(box, "hint_b", "Two");
	const third = await agreeing(box);
	expect(await third.command("/hindsight sync")).toContain("Another sync is running");
	const before = box.read("MEMORY.md");
	first.child.kill("SIGKILL");
	await once(first.child, "exit");
	fs.rmSync(join(url, "hooks", "post-receive"));
	fs.rmSync(waiting);
	expect(box.read("MEMORY.md")).toBe(before);
	await third.command("/hindsight sync");
	await second.command("/hindsight sync");
	for (const machine of [box, other]) expect(machine.store.live()).toMatchObject([{ helped: 3 }, { summary: "Two" }]);
});

test("a repository keeps its other files, and may be squashed, set back or damaged", async ({ box, url }) => {
	const pi = await agreeing(box);
	write(join(box.project, "docs", "README.md"), "Mine");
	box.git("init", "-b", "trunk");
	const push = (...args) => {
		box.git("add", "--all");
		box.git("commit", "--allow-empty", "-m", "By hand");
		box.git("push", ...args, url, "HEAD:refs/heads/trunk");
	};
	push();
	await add(box, "hint_a", "One");
	await pi.command(`/hindsight sync ${url}`);
	expect(questions(pi)[0]).toContain("also holds 1 other file");
	box.git("pull", url, "trunk");
	expect(fs.readdirSync(box.project)).toEqual(expect.arrayContaining(["docs", "MEMORY.md"]));
	box.git("checkout", "--orphan", "squashed");
	push("--force");
	expect(await pi.command("/hindsight sync")).toContain("Already in sync");

	await add(box, "hint_b", "Two");
	await pi.command("/hindsight sync");
	push("--force");
	expect(await pi.command("/hindsight sync")).toMatch(/lost part of its history.*\nSent: 1 new lesson/);

	box.git("pull", url, "trunk");
	write(join(box.project, "MEMORY.md"), "<<<<<<< HEAD\n");
	push();
	expect(await pi.command("/hindsight sync")).toMatch(/Could not use MEMORY.md in .*merge-conflict/);
	expect(box.summaries()).toEqual(["One", "Two"]);
});

test("git asks for no login, no token is shown, and a URL is never an option", async ({ box }) => {
	const server = createServer((_request, response) => response.writeHead(401, { "www-authenticate": "Basic" }).end());
	await once(server.listen(0, "127.0.0.1"), "listening");
	const address = `127.0.0.1:${server.address().port}/lessons.git`;
	box.onDispose.push(() => server.close());
	const asked = join(box.home, "asked");
	fs.chmodSync(write(join(box.home, "askpass"), `#!/bin/sh\ntouch '${asked}'\n`), 0o755);
	const pi = await box.rpc({ env: { GIT_ASKPASS: join(box.home, "askpass") } });
	for (const login of ["", "plainwordtoken@", "me:plainwordtoken@"]) {
		expect(await pi.command(`/hindsight sync http://${login}${address}`)).toContain("Git cannot ask for a login here");
	}
	server.close().closeAllConnections();
	expect(await pi.command(`/hindsight sync http://me:plainwordtoken@${address}`)).toMatch(
		/Could not read[\s\S]*the network/,
	);
	expect(await pi.command("/hindsight sync --bare")).toContain("That is not a git URL");
	expect(await pi.command(`/hindsight sync $(touch ${asked})`)).toContain("Could not read");
	expect(pi.notices.join("\n") + box.everything()).not.toContain("plainwordtoken");
	expect(fs.existsSync(asked)).toBe(false);
});

test("a file without its lessons, a secret, a read-only Pi and an agent's Pi each stop the sync", async ({
	box,
	url,
}) => {
	box.seed(
		"MEMORY.md",
		...Array.from({ length: 11 }, (_, index) => ({ id: `hint_${index}`, summary: `Rule ${index}` })),
	);
	const setUp = `/hindsight sync ${url} --yes`;
	expect(await box.command(setUp, { env: { PI_SESSION_ID: "parent" } })).toContain("Only you can choose");
	expect(await box.command(setUp, { env: { PI_HINDSIGHT: "read" } })).toContain("Nothing is saved");
	const pi = await box.rpc();
	await pi.command(setUp);
	write(box.store.path("MEMORY.md"), "# Lessons\n");
	expect(await pi.command("/hindsight sync")).toBe("Nothing was changed.");
	expect(questions(pi)).toEqual([expect.stringContaining("Delete 11 lessons?")]);
	write(box.store.path("REVIEW.md"), `Log in with ghp_${"a1B2".repeat(9)}\n`);
	expect(await pi.command("/hindsight sync --yes")).toContain("REVIEW.md:1");
	expect(box.git("--git-dir", url, "rev-list", "--count", "HEAD")).toBe("1\n");
	write(box.store.path("REVIEW.md"), "");
	await pi.command("/hindsight sync off");
	expect(await pi.command(setUp)).toContain("Received: 11 new lessons");
});

test("conflict markers are resolved after asking, with no repository and no git", async ({ box }) => {
	const conflicted = "<<<<<<< HEAD\n§\nOne\n=======\n§\nTwo\n>>>>>>> theirs\n";
	write(box.store.path("MEMORY.md"), conflicted);
	const pi = await box.rpc({ env: { PATH: "" } });
	expect(await pi.command("/hindsight list")).toMatch(/merge-conflict marker.*\/hindsight sync offers/);
	expect(await pi.command("/hindsight sync")).toContain("Nothing was changed.");
	pi.answer = () => ({ confirmed: true });
	expect(await pi.command("/hindsight sync")).toContain("Resolved the merge conflict in MEMORY.md");
	expect(box.summaries()).toEqual(["Two", "One"]);
	await pi.command("/hindsight undo");
	expect(box.read("MEMORY.md")).toBe(conflicted);

	box.config('{\n<<<<<<< HEAD\n"inject": true\n=======\n"autoReflect": false\n>>>>>>> theirs\n}\n');
	expect(await pi.command("/hindsight sync")).toContain("Resolved the merge conflict in MEMORY.md and config.json");
	expect(await pi.command(`/hindsight sync ${box.home}`)).toContain("Sync needs git");
});

test("a missing file comes back, and one that was begun anew deletes nothing unasked", async ({ box, url }) => {
	box.seed("USER.md", { id: "user_a", summary: "Be brief" });
	await add(box, "hint_a", "One");
	write(box.store.path("REVIEW.md"), "Mine\n");
	const pi = await box.rpc();
	await pi.command(`/hindsight sync ${url} --yes`);
	for (const file of ["USER.md", "MEMORY.md", "REVIEW.md"]) {
		const before = box.read(file);
		fs.rmSync(box.store.path(file));
		expect(await pi.command("/hindsight sync --yes")).toMatch(new RegExp(`Sent: nothing.*${file} was missing`, "s"));
		expect(box.read(file)).toBe(before);
	}
	write(box.store.path("USER.md"), "§ user_b\n---\nUse tabs\n");
	expect(await pi.command("/hindsight sync")).toBe("Nothing was changed.");
	expect(questions(pi)).toEqual([expect.stringMatching(/Delete 1 lesson\?.*USER.md: Be brief/s)]);
});

test("a hook, a stale lock and a repository that is not bare are each named as the cause", async ({ box, url }) => {
	await add(box, "hint_a", "One");
	const pi = await box.rpc();
	const advice = async (to) => (await pi.command(`/hindsight sync ${to} --yes`)).split("\n").at(-1);
	box.git("--git-dir", url, "symbolic-ref", "HEAD", "refs/heads/main");
	const lock = write(join(url, "refs/heads/main.lock"), "");
	expect(await advice(url)).toContain("delete the .lock file");
	fs.rmSync(lock);
	box.git("init");
	box.git("commit", "--allow-empty", "-m", "First");
	expect(await advice(box.project)).toContain("not bare");
	hook(box.home, "pre-push", "echo 'Authentication failed: the tag already exists' >&2; exit 1");
	write(join(box.home, ".gitconfig"), `[core]\nhooksPath = ${join(box.home, "hooks")}\n`);
	expect(await advice(url)).toContain("A pre-push hook on this machine");
});

/** Makes every push stall. Gives a wait for the next one, which gives the id of a process of git's. */
async function stalling(box, url) {
	await add(box, "hint_a", "One");
	const file = join(box.home, "stalled");
	hook(url, "pre-receive", `echo $$ > '${file}.new'; mv '${file}.new' '${file}'; exec sleep 100`);
	return async () => {
		await until(() => fs.existsSync(file));
		const pid = Number(fs.readFileSync(file, "utf8"));
		fs.rmSync(file);
		return pid;
	};
}

test("a stalled git ends with the session, and with a Pi that is killed", async ({ box, url }) => {
	const stalled = await stalling(box, url);
	const pi = await box.rpc();
	for (const end of [() => pi.send({ type: "new_session" }), () => pi.child.kill("SIGKILL")]) {
		pi.command(`/hindsight sync ${url} --yes`);
		const pid = await stalled();
		expect(isRunning(pid)).toBe(true);
		await end();
		await until(() => !isRunning(pid));
	}
	expect(pi.errors).toEqual([]);
});

test.skipIf(!HAS_TMUX)("Escape stops a stalled sync", async ({ box, url }) => {
	const stalled = await stalling(box, url);
	const terminal = new Terminal(box, 80);
	await terminal.shows(/200k/);
	await terminal.enter(`/hindsight sync ${url} --yes`);
	const pid = await stalled();
	await terminal.shows(/Escape stops it/);
	terminal.press("Escape");
	await terminal.shows(/The sync was stopped/);
	await until(() => !isRunning(pid));
});

test("a session says when lessons have gone unsent for a week", async ({ box, url }) => {
	await add(box, "hint_a", "One");
	await box.command(`/hindsight sync ${url} --yes`);
	const after = (days) => unsentNotice(box.store, Date.now() + days * DAY);
	await helped(box, 1);
	expect(after(30)).toBeUndefined();
	await add(box, "hint_b", "Two");
	saveState(box.store, { ...readState(box.store), synced: Date.now() - 30 * DAY });
	expect([after(6), after(8)]).toEqual([
		undefined,
		expect.stringContaining("1 lesson have gone unsent for up to 8 days"),
	]);

	box.seed("USER.md", { id: "user_a", summary: "Typed by hand" });
	const then = new Date(Date.now() - 9.5 * DAY);
	fs.utimesSync(box.store.path("USER.md"), then, then);
	const pi = await box.rpc();
	await until(() => pi.notices.join().includes("2 lessons have gone unsent for up to 9 days"));
});
