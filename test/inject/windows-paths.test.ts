import { afterEach, expect, test, vi } from "vitest";
import { DEFAULTS } from "../../src/base/settings.ts";
import { lessonsOn, pathsOf } from "../../src/inject/file-lessons.ts";

vi.mock("node:path", async (original) => (await original()).win32);
// There is no drive C: here whose links could be resolved.
vi.mock("../../src/base/files.ts", async (original) => ({ ...(await original()), realTarget: (path) => path }));
// With Windows paths, the package cannot find its own folder here.
vi.mock("../../src/base/package.ts", async () => {
	const { default: picomatch } = await import("picomatch");
	return { PACKAGE_ROOT: "C:\\hindsight", library: () => picomatch, promptSections: () => undefined };
});

const root = "C:\\Users\\me\\app";
const lesson = { id: "hint_gen", confidence: 0.6, files: ["gen/*.ts"] };
const session = { ctx: { cwd: root }, project: { root }, settings: DEFAULTS, catalog: { entries: () => [lesson] } };

function lessonsFor(platform, tool, input) {
	vi.spyOn(process, "platform", "get").mockReturnValue(platform);
	return lessonsOn(session, pathsOf(session, tool, input));
}

afterEach(() => vi.restoreAllMocks());

test.each([
	["read", { path: "/c/Users/me/app/gen/a.ts" }],
	["edit", { path: "@/mnt/c/Users/me/app/gen/a.ts" }],
	["write", { path: "/cygdrive/C/users/me/app/gen/a.ts" }],
	["bash", { command: "cat /c/Users/me/app/gen/a.ts" }],
	["bash", { command: "cd /c/Users/me/app/gen && head a.ts" }],
])("%s with %j finds a file's lesson on Windows, and only there", (tool, input) => {
	expect(lessonsFor("win32", tool, input)).toEqual([lesson]);
	expect(lessonsFor("linux", tool, input)).toEqual([]);
});

test("the same path on another drive is another file", () => {
	expect(lessonsFor("win32", "read", { path: "/d/Users/me/app/gen/a.ts" })).toEqual([]);
});
