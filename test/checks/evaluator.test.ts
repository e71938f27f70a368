import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { actionOf } from "../../src/checks/action.ts";
import { Evaluator } from "../../src/checks/evaluator.ts";
import { previewCheck } from "../../src/checks/preview.ts";
import { toCheck, writeCheck } from "../../src/store/check.ts";
import { ruleOf, stepsFrom } from "../support/judging.ts";

const folder = realpathSync(mkdtempSync(join(tmpdir(), "evaluator-")));
const root = join(folder, "app");
mkdirSync(join(root, "themes"), { recursive: true });
for (const name of ["THEMING.md", "themes/dark.css"]) writeFileSync(join(root, name), "one\ntwo\n");
const git = (...args) =>
	execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@example.com", ...args], { cwd: root });
git("init", "-q");
git("add", ".");
git("commit", "-qm", "start");
git("worktree", "add", "-q", "../tree");
git("init", "-q", "../other");
afterAll(() => rmSync(folder, { recursive: true }));

const bash = (command, rest) => ({ name: "bash", input: { command }, ...rest });
const fails = (command) => bash(command, { failed: true });
const edit = (path, rest) => ({ name: "edit", input: { path, edits: [{ oldText: "a", newText: "b" }] }, ...rest });
const read = (path, input, output) => ({ name: "read", input: { path, ...input }, output });
const prompt = (text) => ({ prompt: text });

function after(events) {
	const evaluator = new Evaluator(root);
	for (const step of stepsFrom(events)) evaluator.add(step);
	return evaluator;
}

/** Whether the last event is held, or a reminder is due after it. */
function objects(check, events) {
	const rules = [ruleOf(check, root)];
	const last = events.at(-1);
	const action = actionOf(typeof last === "string" ? bash(last) : last, root, { hasRun: true });
	return after(events.slice(0, -1)).holds(rules, action).length + after(events).reminders(rules).length > 0;
}

function table(check, objected, passed) {
	const rows = (list) => list.map((events) => [events]);
	describe(check, () => {
		test.each(rows(objected))("objects to %j", (events) => expect(objects(check, events)).toBe(true));
		test.each(rows(passed))("passes %j", (events) => expect(objects(check, events)).toBe(false));
	});
}

const COMMIT = "git commit -m x";
const SRC = edit("src/a.ts");

table(
	'{run: [git commit], needs: [pnpm test], since: ["src/**"]}',
	[
		[COMMIT],
		["pnpm test", SRC, COMMIT],
		["pnpm test", fails("sed -i s/a/b/ src/a.ts; false"), COMMIT],
		["pnpm test", edit("../tree/src/a.ts"), COMMIT],
		[fails("pnpm test"), COMMIT],
		["pnpm test", fails("pnpm test"), COMMIT],
		["pnpm test --help", COMMIT],
		["false && pnpm test; true", COMMIT],
		["true || pnpm test", COMMIT],
		[bash("pnpm test | tail", { output: " FAIL a.test.ts" }), COMMIT],
		["pnpm test || true", COMMIT],
		["pnpm test || echo oh well", COMMIT],
		["cd ../other && pnpm test", COMMIT],
		[`pnpm test; ${COMMIT}`],
		[`${COMMIT} && pnpm test`],
		[`pnpm test && echo x > src/a.ts && ${COMMIT}`],
	],
	[
		[SRC, "pnpm test", COMMIT],
		[edit("README.md"), COMMIT],
		["pnpm test", edit("README.md"), prompt("commit"), COMMIT],
		["pnpm test", edit("src/a.ts", { failed: true }), COMMIT],
		["pnpm test 2>&1 | tail", COMMIT],
		["pnpm build && pnpm test | tail", COMMIT],
		["pnpm test", fails("pnpm test && grep x y"), COMMIT],
		[SRC, `pnpm test && git add . && ${COMMIT}`],
		[SRC, `pnpm test && ${COMMIT}; git log`],
	],
);
table("{run: [make e2e], needs: [make up, make start]}", [["make e2e"]], [["make start", SRC, "make e2e"]]);
table(
	'{run: [git commit], needs: ["make fmt && make lint", make all], since: [src]}',
	[
		["make fmt", COMMIT],
		["make fmt", SRC, "make lint", COMMIT],
	],
	[
		["make lint", "make fmt", COMMIT],
		["make all", COMMIT],
	],
);
table(
	"{run: [git commit], asked: [commit, 提交]}",
	[
		...["fix it", "Fix it, but don’t commit", "fix the pre-commit hook", "it is uncommitted", "不要提交"].map(
			(text) => [prompt(text), COMMIT],
		),
		[prompt("commit"), COMMIT, prompt("now fix it"), COMMIT],
		[prompt("fix and commit"), "ls", { steer: "do not commit yet" }, COMMIT],
	],
	[
		...["Commit", "Don't touch the docs. Then commit!", "请提交代码"].map((text) => [prompt(text), COMMIT]),
		[prompt("fix and commit"), "ls", { steer: "use tabs" }, COMMIT],
		[prompt("fix it"), "ls", { steer: "and commit" }, COMMIT],
	],
);
table(
	"{edit: [api.yaml], needs: [make codegen]}",
	[
		["make codegen; touch api.yaml"],
		[edit("api.yaml"), fails("make codegen")],
		[edit("api.yaml"), { steer: "hurry" }, "ls"],
	],
	[["touch api.yaml && make codegen"], [edit("api.yaml", { failed: true })], [edit("api.yaml"), prompt("next"), "ls"]],
);
table(
	'{edit: [src], also: ["docs/**"]}',
	[[SRC], [SRC, edit("docs/a.md", { failed: true })], [edit("docs/a.md"), COMMIT, SRC], [SRC, COMMIT]],
	[[SRC, edit("docs/a.md")], [edit("docs/a.md"), prompt("next"), SRC], [SRC, edit("docs/a.md"), COMMIT], [edit("b")]],
);

const THEME = edit("themes/dark.css");
const FIRST_PAGE = read("THEMING.md", { limit: 1 }, "one\n\n[2 more lines in file. Use offset=2 to continue.]");
table(
	'{edit: ["themes/**"], reads: [THEMING.md]}',
	[[THEME], [FIRST_PAGE, THEME], [read("THEMING.md", { offset: 2 }), THEME], ["cat THEMING.md | head -1", THEME]],
	[
		[read("./THEMING.md"), prompt("next"), THEME],
		[read("THEMING.md", { limit: 500 }), THEME],
		[FIRST_PAGE, read("THEMING.md", { offset: 2 }), THEME],
		["cat THEMING.md", THEME],
	],
);
table(
	'{edit: ["**"], reads: ["."]}',
	[[read("THEMING.md"), THEME]],
	[[read("themes/dark.css"), THEME], ["echo x > new.css"]],
);
table(
	"{run: [npm install]}",
	[["cd themes && npm install"], ["cd ../tree && npm install"], ['cd "$SOMEWHERE" && npm install']],
	[["cd ../other && npm install"]],
);
table("{edit: [themes]}", [[edit("../tree/themes/dark.css")]], [[edit("../other/themes/dark.css")]]);

test("a call costs no second look at the calls before it, also after the store was read again", () => {
	const evaluator = after(Array(50).fill("ls"));
	const judge = () =>
		evaluator.holds([ruleOf("{run: git commit, needs: make}", root)], actionOf(bash(COMMIT), root, { hasRun: true }));
	judge();
	for (const past of evaluator.calls) past.deeds = () => expect.unreachable();
	expect(judge()).toMatchObject([{ missing: [["make"]] }]);
});

test("a preview counts sessions, runs, holds and reminders", () => {
	const steps = stepsFrom([prompt("a"), SRC, COMMIT, prompt("b"), SRC, "make", COMMIT, prompt("c"), "ls"]);
	const preview = (check) => previewCheck(ruleOf(check, root), [{ steps, cwd: root }]);
	expect(preview("{run: git commit, needs: make}")).toMatchObject({ sessions: 1, runs: 3, held: [{ at: 2 }] });
	expect(preview("{edit: src, needs: make}")).toMatchObject({ editingRuns: 2, remindedRuns: 1, held: [] });
});

test("the conditions survive writing, and a misplaced one names its place", () => {
	for (const text of [
		'{run: [a], needs: ["b && c"], since: [src], asked: [go]}',
		'{edit: [a], also: [b], reads: ["."]}',
	])
		expect(writeCheck(toCheck(text))).toBe(text);
	expect(() => toCheck("{run: a, also: b}")).toThrow('"also" goes with "edit"');
	expect(() => toCheck("{run: a, since: b}")).toThrow('"since" goes with "needs"');
	expect(() => toCheck("{edit: a, reads: docs/*}")).toThrow("is not one file");
	expect(() => toCheck('{run: a, needs: "b &&"}')).toThrow("program");
});
