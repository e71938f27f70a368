import { expect, test } from "vitest";
import { createMask } from "../../src/base/secrets.ts";
import { briefConversation, earlierWords, withShortPaths } from "../../src/review/child/digest.ts";
import { ReviewQueue } from "../../src/review/queue.ts";
import { clipStep, condense, isWorthReviewing } from "../../src/review/steps.ts";
import { Branch } from "../../src/transcript/branch.ts";
import { projectAt, tempStore } from "../support/fixtures.ts";

const MESSAGES = {
	user: { role: "user" },
	result: { role: "toolResult", toolName: "bash" },
	error: { role: "toolResult", toolName: "bash", isError: true },
};

/** The text of a session's message as a job holds it. */
function prepared(role, content) {
	const branch = [{ type: "message", id: "a", message: { ...MESSAGES[role], content } }];
	return clipStep(new Branch(branch, branch, createMask({})).turns[0].steps[0]).text;
}

test("a message with no content gives no turn, and another extension's image is outside text", () => {
	const empty = ["user", "assistant", "toolResult"].map((role) => ({
		type: "message",
		message: { role, content: null, toolName: "bash" },
	}));
	expect(new Branch(empty, empty, createMask({}))).toMatchObject({ turns: [], hasOutside: false });
	const image = [{ type: "custom_message", id: "a", customType: "other", content: [{ type: "image", data: "" }] }];
	expect(new Branch(image, image, createMask({})).hasOutside).toBe(true);
});

test("the user's words are whole up to 8,000 characters, and a longer paste keeps both ends", () => {
	expect(prepared("user", "x".repeat(8000))).toHaveLength(8000);
	expect(prepared("user", `START${"x".repeat(300_000)}END`)).toMatch(
		/^STARTx{3995} \[…\d+ characters cut…\] x{3997}END$/,
	);
});

test("an error keeps its telling line, and a secret at the cut leaves no part behind", () => {
	const noise = "compiling module\n".repeat(400);
	expect(prepared("error", `${noise}TypeError: x is not iterable\n${noise}`)).toContain("TypeError: x is not iterable");
	expect(prepared("result", `${"a ".repeat(52)}ghp_${"Zq8L".repeat(9)} ${noise}`)).not.toContain("Zq8L");
});

const said = (role, text, at = 0) => ({ role, text, at });
const ran = (command, role, text) => [
	{ role: "call", text: `bash ${command}`, call: { name: "bash", input: { command } }, callId: command + text },
	{ role, text, callId: command + text },
];
const edit = (path, newText) => ({
	role: "call",
	text: `edit ${path} {…}`,
	call: { name: "edit", input: { path, edits: [{ newText }] } },
});
function digestOf(before, steps) {
	const material = { before, steps: condense(steps) };
	return briefConversation(material, earlierWords(material, []), 60_000);
}

test("a digest keeps calls, and errors with what followed them, and drops talk and successful output", () => {
	const steps = [
		said("user", "fix the build"),
		said("assistant", "Now let me look around."),
		...ran("ls", "result", "a.ts b.ts"),
		edit("a.ts", "first try"),
		...ran("npm run build | tail", "result", "building\na.ts(1,1): error TS2304: no name\ndone"),
		said("assistant", "The types are stale."),
		edit("gen.json", "fresh: true"),
		...ran("npm run build", "result", "built"),
		said("assistant", "Fixed."),
	];
	expect(digestOf([], steps).split("\n").slice(1)).toEqual([
		"[user] fix the build",
		"[call] bash ls",
		"[call] edit a.ts, adding: first try",
		"[call] bash npm run build | tail",
		"[result] a.ts(1,1): error TS2304: no name",
		"[assistant] The types are stale.",
		"[call] edit gen.json, adding: fresh: true",
		"[call] bash npm run build",
		"[assistant] Fixed.",
	]);
});

test("the answer that the user reacts to is whole, whichever review it fell in", () => {
	const answer = said("assistant", `${"Some talk. ".repeat(120)}Set COLORTERM=truecolor. ${"More talk. ".repeat(120)}`);
	const reaction = said("user", "that's it, now it renders the same");
	expect(digestOf([answer], [reaction])).toContain(answer.text);
	expect(digestOf([], [answer, reaction])).toContain(answer.text);
	expect(digestOf([], [answer])).not.toContain("COLORTERM");
});

test("advice is still whole when it is confirmed a prompt later", () => {
	const advice = said("assistant", `${"Some talk. ".repeat(60)}Restart the daemon. ${"More talk. ".repeat(60)}`);
	const before = [advice, said("user", "will try after lunch"), said("assistant", "Fine.")];
	expect(digestOf(before, [said("user", "that did it")])).toContain(advice.text);
});

test("the user's objection comes with the lines that the last edits added", () => {
	const change = edit("a.ts", "keep();\ndebugger;");
	change.call.input.edits[0].oldText = "keep();";
	const [work, objection] = [[change, said("assistant", "Done.")], said("user", "not like that")];
	for (const digest of [digestOf(work, [objection]), digestOf([], [...work, objection])])
		expect(digest).toContain("edit a.ts, adding: debugger;");
});

test("a late complaint comes with the command or the lines that it is about", () => {
	const filler = Array.from({ length: 9 }, (_, at) => [
		said("user", `step ${at}`),
		...ran(`make t${at}`, "result", ""),
	]);
	const chain = `git add ${"src/long/name.ts ".repeat(30)}&& git commit -m "${"Words. ".repeat(60)}" && git push`;
	const change = edit("pay.ts", `${"const price = total(cart);\n".repeat(3)}${"x".repeat(200)}\nconsole.log(card);`);
	const before = [...ran(chain, "result", ""), change, ...filler.flat()];
	const complaint = (text) => digestOf(before, [said("user", text)]);
	expect(complaint("why are you committing things?")).toMatch(/git add src.*git commit -m.*git push/);
	expect(complaint("stop leaving console.log around")).toContain("edit pay.ts, adding: console.log(card);");
	expect(complaint("now the sidebar")).not.toMatch(/git commit|pay\.ts/);
});

test("a change that only removes shows what it removed", () => {
	const change = edit("a.ts", "keep();");
	change.call.input.edits[0].oldText = "keep();\nvalidate();";
	expect(digestOf([], [change])).toContain("edit a.ts, removing: validate();");
});

test.each([1, 30])("an instruction after a paste is kept, %i prompts later", (distance) => {
	const paste = said("user", `${"at frame (lib.js:1)\n".repeat(200)}read the whole file before you fix it`, 1);
	const tasks = Array.from({ length: distance - 1 }, (_, at) => said("user", `move widget${at}`, at + 2));
	expect(digestOf([paste, ...tasks], [said("user", "again: read the whole file")])).toContain("before you fix it");
});

test.each([
	["node report.js", false],
	["cd api && npm run build && echo done", false],
	["cat server.log | tail -5", false],
	["grep -rn 'Error: a|b' src | head; git diff", false],
	["cd api && npm test 2>&1 | tail", true],
	["node report.js || true", true],
	["make; echo done", true],
])("after %s succeeded, an error in its output counts: %s", (command, counts) => {
	const work = [said("user", "go"), ...ran(command, "result", "Error: no such account")];
	for (const digest of [digestOf([], work), digestOf(work, [said("user", "next")])])
		expect(digest.includes("no such account")).toBe(counts);
});

test("calls are given from the project's root, and the user's words stay as typed", () => {
	const steps = [said("user", "see /app/a.ts"), edit("/app/a.ts", "x"), ...ran("cd /app && ls /apple", "result", "")];
	expect(withShortPaths(digestOf([], steps), "/app")).toContain(
		"[user] see /app/a.ts\n[call] edit a.ts, adding: x\n[call] bash ls /apple",
	);
});

test("an error is carried forward until its command succeeds", () => {
	const failure = [
		said("user", "run it"),
		...ran("cd api && npm test", "error", "ECONNREFUSED 5432"),
		...ran("grep x y", "error", "Command exited with code 1"),
	];
	const next = [said("user", "try starting the db")];
	expect(digestOf(failure, next)).toMatch(
		/still open.*\n\[call\] bash cd api && npm test\n\[error\] ECONNREFUSED 5432\n\n/,
	);
	expect(digestOf([...failure, ...ran("npm test 2>&1 | tail", "result", "ok")], next)).not.toContain("ECONNREFUSED");
});

test("earlier words on the same subject come back from far away, and the lead-in does not grow", () => {
	const tasks = Array.from({ length: 200 }, (_, at) => said("user", `move widget${at} to the sidebar`, at + 2));
	const digest = digestOf(
		[said("user", "stop duplicating the helper code", 1), ...tasks],
		[said("user", "why is this helper duplicated")],
	);
	expect(digest).toMatch(/stop duplicating the helper code.*widget199/s);
	expect(digest.length).toBeLessThan(1500);
});

test("a digest that does not fit gives up the user's words last", () => {
	const output = Array.from({ length: 500 }, () => ({ role: "result", text: "output ".repeat(30) }));
	const digest = briefConversation(
		{ before: [], steps: [{ role: "user", text: "no, use pnpm" }, ...output] },
		[],
		5000,
	);
	expect(digest).toContain("[user] no, use pnpm");
	expect(digest.length).toBeLessThan(5300);
});

test.each([
	["Thanks a lot! 👍", false],
	["好的，谢谢", false],
	["no", true],
	["ok, but use pnpm", true],
	["不好", true],
])("%s is worth a review: %s", (text, worth) => {
	expect(
		isWorthReviewing([
			{ role: "user", text },
			{ role: "assistant", text: "Sure" },
		]),
	).toBe(worth);
});

test("a failing job backs off, is told of once, and is given up after five attempts", () => {
	const queue = new ReviewQueue(tempStore());
	queue.files.add({ kind: "review", session: "s", project: projectAt("/app"), model: { provider: "p", id: "m" } });
	const waits = [];
	for (let jobs = queue.jobs(); jobs.length > 0; jobs = queue.jobs()) {
		// Taken along by a newer job, before its time.
		if (waits.length > 0) queue.claim(jobs);
		jobs[0].notBefore = 0;
		queue.claim(jobs);
		queue.settle(jobs, { cause: "429 slow down" });
		waits.push(...queue.jobs().map((job) => Math.round((job.notBefore - Date.now()) / 5000) * 5));
	}
	const notices = [];
	queue.notices.deliver((notice) => notices.push(notice.text));
	expect(waits).toEqual([5, 30, 300, 3600]);
	expect(notices).toEqual([expect.stringContaining("429 slow down")]);
});

test("a job that nobody took for two weeks is dropped, and logged", () => {
	const queue = new ReviewQueue(tempStore());
	const job = queue.files.add({
		kind: "review",
		session: "s",
		project: projectAt("/app"),
		model: { provider: "p", id: "m" },
	});
	queue.files.save({ ...job, created: 0 });
	queue.sweep();
	expect([queue.jobs(), queue.log.read()[0].cause]).toEqual([[], expect.stringContaining("14 days")]);
});
