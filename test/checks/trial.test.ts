import { expect, test } from "vitest";
import { tryOnRecording } from "../../src/checks/trial.ts";
import { toCheck } from "../../src/store/check.ts";
import { stepsFrom } from "../support/judging.ts";

const ROOT = "/nowhere/project";
const PROMPT = Symbol("a prompt");
const QUOTED = Symbol("the prompt that the lesson quotes");
const bash = (command) => ({ name: "bash", input: { command } });
const fails = (command, output = "exit 1") => ({ ...bash(command), failed: true, output });
const edit = (path, oldText = "a", newText = "b") => ({ name: "edit", input: { path, edits: [{ oldText, newText }] } });
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

function attempt(check, summary, events, { error, ordinary = [], ...rest } = {}) {
	const all = [PROMPT, ...events];
	const steps = stepsFrom(all.map((event) => (typeof event === "symbol" ? { prompt: "go" } : event)));
	const said = all.includes(QUOTED) ? { text: "go", at: all.indexOf(QUOTED) } : undefined;
	const candidate = { check: toCheck(check), lesson: { summary, detail: "", error }, said, ...rest };
	return tryOnRecording(candidate, { steps, cwd: ROOT, root: ROOT }, () => [{ steps: stepsFrom(ordinary), cwd: ROOT }]);
}

const PNPM = ["npm install zod", QUOTED, "pnpm add zod"];
const UTC = [fails("pytest", "AssertionError:  Timezone mismatch"), "TZ=UTC pytest"];
const GEN = [edit("gen/api.ts"), QUOTED, edit("gen/api.ts", "b", "a"), edit("api.yaml")];
const E2E = [fails("make e2e", "refused"), "docker compose up -d", "make e2e"];
const PRINT = [edit("a.py", "x", "print(x)"), QUOTED, edit("a.py", "print(x)", "log(x)")];

test.each([
	["run: npm install", "Use pnpm, not npm", PNPM],
	["run: npm install", "Use pnpm, not npm", []],
	["run: npm install", "Use pnpm, not npm", PNPM, { mistake: "npm install", fix: "pnpm add" }],
	["run: npm install", "Use pnpm", [...PNPM, PROMPT, "npm install x"]],
	["run: npm install", "Use pnpm", [fails("npm install zdo"), ...PNPM]],
	["run: pnpm db:reset", "Never run pnpm db:reset", ["pnpm test", QUOTED, "pnpm test"]],
	["run: git push --force", "Never git push --force", ["git push", QUOTED]],
	["run: git push main", "Never git push to main", ["git push origin topic", QUOTED]],
	["run: rm .env", "Never rm .env", ["cat a", QUOTED, "head a"]],
	["{run: git commit, needs: make lint}", "Never commit without make lint", ["make lint", QUOTED]],
	["{run: pytest, unless: TZ=UTC}", "Set TZ=UTC for pytest", UTC, { error: "timezone mismatch" }],
	["{run: pytest, unless: TZ=UTC}", "Set TZ=UTC", UTC, { mistake: "pytest", fix: "TZ=UTC pytest" }],
	["run: npm install", "Use pnpm", ["npm install", fails("make", "bad lock")], { error: "bad lock" }],
	["{run: make e2e, needs: docker compose up}", "Start Docker first", E2E, { error: "refused" }],
	["{run: make e2e, needs: docker compose up}", "Start Docker first", E2E, { mistake: "make e2e", fix: "make e2e" }],
	["edit: gen/**", "Never edit gen/", GEN],
	["edit: gen/**", "Never edit gen/", GEN, { mistake: "api.ts", fix: "api.yaml" }],
	["edit: gen/**", "Generated code is off limits", GEN],
	["{edit: **/*.py, adds: print(}", "Use the logger", PRINT, { mistake: "a.py", fix: "a.py" }],
	["{edit: **/*.py, adds: print(}", "Use the logger", [], { mistake: "a.py", fix: "a.py" }],
	["{edit: api.yaml, needs: make gen}", "Regenerate", [edit("api.yaml"), QUOTED, edit("api.yaml"), "make gen"]],
])("%s passes for %j (%#)", async (...args) => {
	expect(await attempt(...args)).toBeUndefined();
});

test.each([
	["run: npm ci", "Packages", PNPM, { mistake: "npm install" }],
	["run: npm ci", "Packages", [], { mistake: "npm install" }],
	["run: py.test", "Set TZ", UTC, { error: "AssertionError: Timezone mismatch" }],
	["edit: generated/**", "Never edit gen/", GEN, { mistake: "gen/api.ts" }],
	["edit: *.ts", "Generated code", GEN, { mistake: "gen/api.ts" }],
	["{edit: **/*.py, adds: puts}", "Use the logger", PRINT, { mistake: "a.py" }],
])("%s misses the mistake of %j (%#)", async (...args) => {
	expect(await attempt(...args)).toMatch(/does not match the mistaken call/);
});

test.each([
	["run: *npm", "Use pnpm, not npm", PNPM],
	["run: pytest", "Set TZ=UTC", UTC],
	["run: pytest", "Never run pytest without TZ=UTC", ["pytest", QUOTED, "TZ=UTC pytest"]],
	["run: pytest", "Use uv run pytest, not pytest", ["pytest", QUOTED, "uv run pytest"]],
	["run: vitest", "Use vitest run, not vitest", ["vitest", QUOTED, "vitest run"]],
	["run: pytest", "Set TZ=UTC", [], { fix: "TZ=UTC pytest" }],
	["run: make e2e", "Start Docker first", E2E],
	["edit: '**'", "Never edit gen/", GEN],
	["edit: **/*.py", "Use the logger", [edit("a.py", "x", "print(x)"), QUOTED, edit("a.py", "print(x)", "log(x)")]],
])("%s holds the fix of %j (%#)", async (...args) => {
	expect(await attempt(...args)).toMatch(/also matches the call that put things right/);
});

test("a check may not match a large share of enough ordinary calls", async () => {
	const ordinary = [...times(20, () => bash("git status")), ...times(20, () => bash("ls"))];
	const withCalls = (check, calls) => attempt(check, "Never force-push", [], { ordinary: calls });
	expect(await withCalls("run: git", ordinary)).toMatch(/50% .* `git status`/);
	expect(await withCalls("run: git push -f", ordinary)).toBeUndefined();
	expect(await withCalls("run: git", ordinary.slice(0, 10))).toBeUndefined();
	const edits = times(40, (index) => edit(`src/${index}.ts`));
	expect(await withCalls("edit: src", edits)).toMatch(/100% .* edits/);
	expect(await withCalls("{edit: src, needs: make}", edits)).toBeUndefined();
	expect(await withCalls("{run: git, asked: git}", ordinary)).toMatch(/Only the user can set it.*held 50%/);
});

test("the mistake itself is no ordinary call, however often it was made", async () => {
	const ordinary = times(40, (index) => bash(index % 2 ? "ls" : "cd web && npm install"));
	const events = ["npm install", QUOTED, "pnpm install"];
	expect(await attempt("run: npm install", "Use pnpm", events, { ordinary })).toBeUndefined();
});

test("a reminder that would fire in over a quarter of the editing runs takes the user's yes", () => {
	const doubtsAt = (forgotten) => {
		const ordinary = times(12, (run) => [
			{ prompt: "go" },
			edit("a.go"),
			run < forgotten ? "ls" : "go test ./...",
		]).flat();
		const doubts = [];
		const fault = attempt("{edit: **/*.go, needs: go test}", "Test", [], {
			ordinary,
			onBurden: (doubt) => doubts.push(doubt),
		});
		return [fault, ...doubts];
	};
	expect(doubtsAt(3)).toEqual([undefined]);
	expect(doubtsAt(10)).toEqual([undefined, expect.stringContaining("83% of the last 12 runs")]);
});
