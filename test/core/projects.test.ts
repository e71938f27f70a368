import { appendFileSync, chmodSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { DEFAULTS } from "../../src/base/settings.ts";
import { belongsToProject } from "../../src/core/project-folders.ts";
import { Projects } from "../../src/core/projects.ts";
import { isDisabled } from "../../src/core/switches.ts";
import { applyLinks, makeLink, parseLinks } from "../../src/store/links.ts";
import { test } from "../support/fixtures.ts";
import { repository } from "../support/repositories.ts";
import { write } from "../support/sandbox.ts";

const url = (path) => `git@example.com:${path}.git`;

/** What a new Pi in this folder knows once git has been asked. */
async function open(box, cwd, given = {}) {
	vi.stubEnv("HOME", box.home);
	onTestFinished(() => vi.unstubAllEnvs());
	const [settings, warnings] = [{ ...DEFAULTS, ...given }, []];
	const projects = new Projects(box.store, (warning) => warnings.push(warning));
	const projectAt = (folder) => projects.at(folder, settings);
	const first = projectAt(cwd);
	projects.remember(first);
	projects.resolve(first);
	const project = projectAt(cwd);
	projects.remember(project);
	const warn = (warning) => warnings.push(warning);
	return {
		...project,
		warn,
		first,
		project,
		projects,
		settings,
		projectAt,
		warnings,
		isOff: isDisabled(project, settings),
	};
}

test("subfolders and worktrees share a project, which survives a move once it has a remote", ({ box }) => {
	const at = (folder, projectScope = "repository") =>
		new Projects(box.store, expect.fail).at(folder, { ...DEFAULTS, projectScope });
	const nameOf = (folder, scope) => at(folder, scope).name;
	const [inner, worktree, moved] = [join(box.project, "src"), join(box.home, "worktree"), join(box.home, "moved")];
	mkdirSync(inner);
	expect(nameOf(inner)).toBe(inner);
	box.git("init");
	box.git("commit", "--allow-empty", "-m", "First");
	box.git("worktree", "add", worktree);
	expect([nameOf(inner), nameOf(worktree), nameOf(inner, "directory")]).toEqual([box.project, box.project, inner]);
	box.git("remote", "add", "fork", "git@example.com:you/app.git");
	box.git("remote", "add", "origin", "git@example.com:me/app.git");
	expect(at(worktree).names).toEqual(["example.com/me/app", "example.com/you/app", box.project, worktree]);
	renameSync(box.project, moved);
	expect(nameOf(moved)).toBe("example.com/me/app");
});

const CHANGES = {
	"a new URL": ({ git }) => git("remote", "set-url", "origin", url("other/store")),
	"another label": ({ git }) => git("remote", "rename", "origin", "github"),
	"only an upstream": ({ git }) => git("remote", "rename", "origin", "upstream"),
	"no remote": ({ git }) => git("remote", "remove", "origin"),
	"a fork under another name": ({ git }) => {
		git("remote", "rename", "origin", "upstream");
		git("remote", "add", "origin", url("me/my-shop"));
	},
};

test.for(Object.keys(CHANGES))("with %s a clone keeps its old name at once, and stays off", async (change, { box }) => {
	const shop = repository(box, "shop", { origin: url("acme/shop") });
	await open(box, shop.cwd);
	CHANGES[change](shop);
	expect((await open(box, shop.cwd)).first.names).toContain("example.com/acme/shop");
	expect((await open(box, shop.cwd, { disabledProjects: [url("acme/shop")] })).isOff).toBe(true);
});

test("a moved clone keeps its names, another clone of it gains them, and a new one in its place does not", async ({
	box,
}) => {
	const local = repository(box, "local");
	await open(box, local.cwd);
	renameSync(local.cwd, join(box.home, "moved"));
	expect((await open(box, join(box.home, "moved"), { disabledProjects: [local.cwd] })).isOff).toBe(true);
	expect((await open(box, join(box.home, "moved"))).names).toContain(local.cwd);
	mkdirSync(local.cwd);
	expect((await open(box, join(box.home, "moved"))).names).not.toContain(local.cwd);
	expect((await open(box, join(box.home, "moved"), { disabledProjects: [local.cwd] })).isOff).toBe(true);

	const shop = repository(box, "shop", { origin: url("acme/shop") });
	await open(box, shop.cwd);
	CHANGES["a new URL"](shop);
	await open(box, shop.cwd);
	const second = repository(box, "second", { origin: url("other/store") });
	expect((await open(box, second.cwd)).names).toContain("example.com/acme/shop");
	rmSync(shop.cwd, { recursive: true });
	repository(box, "shop", { origin: url("me/blog") });
	expect((await open(box, shop.cwd)).names).toEqual(["example.com/me/blog", shop.cwd]);
});

test("a project stays off when its repository is deleted, begun afresh, or made around it", async ({ box }) => {
	const shop = repository(box, "shop", { origin: url("acme/shop") });
	const notes = join(box.home, "work/notes");
	const isOff = async (cwd) => (await open(box, cwd, { disabledProjects: [url("acme/shop"), notes] })).isOff;
	await isOff(shop.cwd);
	rmSync(join(shop.cwd, ".git"), { recursive: true });
	expect(await isOff(shop.cwd)).toBe(true);
	repository(box, "shop", { origin: url("me/store") });
	expect([await isOff(shop.cwd), await isOff(shop.cwd)]).toEqual([true, true]);
	mkdirSync(notes, { recursive: true });
	const work = repository(box, "work");
	expect([await isOff(notes), await isOff(work.cwd)]).toEqual([true, false]);
});

test("a remote that is a folder is remembered like any other", async ({ box }) => {
	const source = repository(box, "source");
	box.git("clone", source.cwd, ".");
	await open(box, box.project);
	box.git("remote", "set-url", "origin", url("acme/shop"));
	expect((await open(box, box.project)).names).toContain(source.cwd);
});

test("clones of one template part when they get remotes of their own", async ({ box }) => {
	const clones = ["shop", "blog"].map((name) => ({ name, ...repository(box, name, { origin: url("acme/starter") }) }));
	for (const { cwd } of clones) await open(box, cwd);
	for (const { name, cwd, git } of clones) {
		git("remote", "rename", "origin", "upstream");
		git("remote", "add", "origin", url(`me/${name}`));
		await open(box, cwd);
	}
	const { names, related } = await open(box, clones[0].cwd);
	expect([names, related]).toEqual([["example.com/me/shop", clones[0].cwd], ["example.com/acme/starter"]]);
	expect((await open(box, clones[1].cwd)).names).toEqual(["example.com/me/blog", clones[1].cwd]);
	expect((await open(box, clones[0].cwd, { disabledProjects: ["example.com/acme/starter"] })).isOff).toBe(true);

	const bare = repository(box, "bare", { upstream: url("acme/starter") });
	expect((await open(box, bare.cwd)).name).toBe(bare.cwd);
});

test("git and ssh resolve shorthands and aliases, and run no command of ssh's settings", async ({ box }) => {
	const trace = join(box.home, "ran");
	write(
		join(box.home, ".gitconfig"),
		'[url "git@work:acme/"]\n\tinsteadOf = acme:\n[url "https://mirror.example.com/x/"]\n\tinsteadOf = https://example.com/\n',
	);
	write(
		join(box.home, ".ssh/config"),
		`Match exec "touch ${trace}"\n  User x\nHost work github.com-me\n  HostName github.com\nHost azure\n  HostName ssh.dev.azure.com\n`,
	);
	const cases = {
		"git@github.com-me:acme/app.git": "github.com/acme/app",
		"ssh://git@work:22/acme/app": "github.com/acme/app",
		"acme:app": "github.com/acme/app",
		"azure:v3/acme/web/app": "dev.azure.com/acme/web/_git/app",
		"https://me:hunter2@example.org/acme/app": "example.org/acme/app",
		"https://example.com/acme/app": "example.com/acme/app",
	};
	for (const [at, [origin, name]] of Object.entries(cases).entries()) {
		const { cwd } = repository(box, `clone-${at}`, { origin });
		const opened = await open(box, cwd);
		expect([opened.name, opened.warnings]).toEqual([name, []]);
		expect(opened.first.name).toBe(name);
		expect((await open(box, cwd)).first.name).toBe(name);
	}
	expect([existsSync(trace), box.everything().includes("hunter2")]).toEqual([false, false]);
});

test.for([
	["a comment after the URL", `[remote "origin"]\n\turl = ${url("acme/shop")} # the main one\n`],
	["a quoted URL and a comment", `[remote "origin"]\n\turl = "${url("acme/shop")}" ; the main one\n`],
	["capitalised keys", `[Remote "origin"]\r\n\tURL = ${url("acme/shop")}\r\n`],
	["the key on the section's line", `[remote "origin"] url = ${url("acme/shop")}\n`],
	["the old form of a section", `[remote.origin]\n\turl = ${url("acme/shop")}\n`],
	["a continued line", '[remote "origin"]\n\turl = git@example.com:\\\nacme/shop.git\n'],
	["a second URL", `[remote "origin"]\n\turl = ${url("acme/shop")}\n\turl = ${url("me/backup")}\n`],
	["an included file", "[include]\n\tpath = ../../remotes\n"],
])("a remote with %s names the project", async ([, config], { box }) => {
	const shop = repository(box, "shop");
	write(join(box.home, "remotes"), `[remote "origin"]\n\turl = ${url("acme/shop")}\n`);
	appendFileSync(join(shop.cwd, ".git/config"), config);
	const { first, warnings } = await open(box, shop.cwd);
	expect([first.names, warnings]).toEqual([["example.com/acme/shop", shop.cwd], []]);
});

test("a change in an included file counts at once, and one in a file that ssh includes on the next day", async ({
	box,
}) => {
	const shop = repository(box, "shop");
	const [remotes, hosts] = [join(box.home, "remotes"), join(box.home, "hosts")];
	shop.git("config", "include.path", write(remotes, `[remote "origin"]\n\turl = ${url("acme/shop")}\n`));
	write(join(box.home, ".ssh/config"), `Include ${write(hosts, "Host work\n  HostName github.com\n")}\n`);
	await open(box, shop.cwd);
	write(remotes, '[remote "origin"]\n\turl = work:acme/store\n');
	expect((await open(box, shop.cwd)).first.name).toBe("github.com/acme/store");
	write(hosts, "Host work\n  HostName gitlab.com\n");
	vi.setSystemTime(Date.now() + 2 * 86_400_000);
	onTestFinished(() => vi.useRealTimers());
	const { first, name } = await open(box, shop.cwd);
	expect([first.name, name]).toEqual(["github.com/acme/store", "gitlab.com/acme/store"]);
});

/** Puts a program that always fails first on the PATH, and gives the function that takes it away. */
function breakProgram(box, name) {
	const path = write(join(box.home, "bin", name), "#!/bin/sh\necho broken >&2; exit 1\n");
	chmodSync(path, 0o755);
	vi.stubEnv("PATH", `${join(box.home, "bin")}:${process.env.PATH}`);
	return () => rmSync(path);
}

test("git is asked again only after a change, and while it fails its last answer holds", async ({ box }) => {
	const shop = repository(box, "shop", { origin: url("acme/shop") });
	await open(box, shop.cwd);
	const mend = breakProgram(box, "git");
	expect((await open(box, shop.cwd)).warnings).toEqual([]);
	CHANGES["a new URL"](shop);
	const { name, warnings } = await open(box, shop.cwd);
	expect([name, warnings.at(-1)]).toEqual(["example.com/acme/shop", expect.stringContaining("git: broken")]);
	mend();
	expect((await open(box, shop.cwd)).first.name).toBe("example.com/other/store");
});

test("if ssh fails, a URL counts as it is written", async ({ box }) => {
	const shop = repository(box, "shop", { origin: url("acme/shop") });
	write(join(box.home, ".ssh/config"), "");
	breakProgram(box, "ssh");
	const { name, warnings } = await open(box, shop.cwd);
	expect([name, warnings]).toEqual(["example.com/acme/shop", [expect.stringContaining("ssh: broken")]]);
});

test("a file in the place of refs/heads, as reftable has it, does not stop the search for sessions", async ({
	box,
}) => {
	const shop = repository(box, "shop", { origin: url("acme/shop") });
	rmSync(join(shop.cwd, ".git/refs/heads"), { recursive: true });
	write(join(shop.cwd, ".git/refs/heads"), "this repository uses the reftable format\n");
	const belongs = belongsToProject(await open(box, shop.cwd));
	expect([shop.cwd, join(box.home, "gone")].map(belongs)).toEqual([true, false]);
});

test("a damaged record is reported and left alone, and git still names the project", async ({ box }) => {
	const shop = repository(box, "shop", { origin: url("acme/shop") });
	write(box.store.statePath("checkouts.json"), "{");
	const { name, projects } = await open(box, shop.cwd);
	expect([name, projects.problems()]).toEqual(["example.com/acme/shop", [expect.stringContaining("Delete it")]]);
});

test("a session belongs to the project also when its worktree is gone", async ({ box }) => {
	const shop = repository(box, "code/shop", { origin: url("acme/shop") });
	const at = (path) => join(box.home, path);
	shop.git("worktree", "add", "--detach", at("seen"));
	await open(box, at("seen"));
	shop.git("worktree", "add", "--detach", at("deleted"));
	shop.git("worktree", "add", "-b", "fix/login", at("code/shop-fix-login"));
	shop.git("worktree", "add", at("code/hotfix"));
	shop.git("branch", "blog");
	for (const path of ["seen", "code/shop-fix-login", "code/hotfix"]) shop.git("worktree", "remove", at(path));
	rmSync(at("deleted"), { recursive: true });
	await open(box, repository(box, "code/blog", { origin: url("me/blog") }).cwd);
	rmSync(at("code/blog"), { recursive: true });
	repository(box, "clone", { origin: "https://example.com/acme/shop" });
	repository(box, "private", { origin: url("acme/shop") });
	mkdirSync(at("code/notes"));
	write(at("file"), "");

	const belongs = belongsToProject(await open(box, shop.cwd, { disabledProjects: [at("private")] }));
	const ours = ["code/shop/gone", "seen/src", "deleted", "code/shop-fix-login", "code/hotfix/src", "clone"];
	const others = ["code", "code/blog", "code/notes", "code/shop-old", "private", "file/below"];
	expect([...ours, ...others].filter((path) => belongs(at(path)))).toEqual(ours);
	expect(belongs("")).toBe(false);
});

const LINK = makeLink("link", "example.com/me/app", "/home/me/my app");

test.each([
	"- link: /home/me/my app | example.com/me/app\n",
	"# Projects\r\n\r\n  * Link : `git@example.com:me/app.git`|/home/me/my app/  \r\n",
	"1. link:\u00A0“/home/me/my app”\t|\thttps://example.com/me/app",
	"Our projects\rlink: /home/me/my app | example.com/me/app\rA link: this | that is only prose\r",
])("a link is read and removed as it was typed: %j", (text) => {
	expect(parseLinks(text)).toEqual({ links: [LINK], faulty: [] });
	expect(applyLinks(text, { added: [LINK], removed: [] })).toBe(text);
	expect(applyLinks(text, { added: [], removed: [LINK] })).not.toContain("my app");
});

test("a new link keeps the user's text and line ends, and a faulty one is found", () => {
	expect(applyLinks("# Mine\r\nNotes", { added: [LINK], removed: [] })).toBe(
		"# Mine\r\nNotes\r\n- link: /home/me/my app | example.com/me/app\r\n",
	);
	expect(parseLinks("Notes\n- link: a\n- apart: a | b | c").faulty).toEqual([2, 3]);
});
