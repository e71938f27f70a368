import { symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { globOf, resolvePath, withoutLinks } from "../../src/base/paths.ts";
import { tempFolder } from "../support/fixtures.ts";
import { write } from "../support/sandbox.ts";

test.each([
	["src/rates.ts", "root", "billing/src/rates.ts"],
	["src/new.ts", "root", "billing/src/new.ts"],
	["src/**/*.ts", "root", "billing/src/**/*.ts"],
	["docs/money.md", "cwd", "docs/money.md"],
	["package.json", "root", "package.json"],
	["package.json", "cwd", "billing/package.json"],
	["*.json", "cwd", "*.json"],
	["nowhere.ts", "cwd", "nowhere.ts"],
	["../tax.ts", "root", "tax.ts"],
	["~/notes.md", "root", join(homedir(), "notes.md")],
])("from a subfolder, %s (if in both: %s) is %s", (path, ifInBoth, expected) => {
	const root = tempFolder();
	for (const file of ["billing/src/rates.ts", "billing/package.json", "package.json", "docs/money.md"])
		write(join(root, file), "");
	expect(resolvePath(path, { root, cwd: join(root, "billing") }, ifInBoth)).toBe(resolve(root, expected));
});

test.each([
	["gen", ["gen", "gen/a.ts", "gen/.b/c.ts"], ["general/a.ts", "src/gen/a.ts", "/gen/a.ts"]],
	["./gen/", ["gen/a.ts"], ["gen.ts"]],
	["gen/*.ts", ["gen/a.ts", "gen/.hidden.ts"], ["gen/deep/a.ts"]],
	["**/*.yml", ["a.yml", ".github/workflows/ci.yml"], ["a.yaml"]],
	["{api,web}/gen", ["api/gen/a.ts"], ["cli/gen/a.ts"]],
	["app/(shop)/*.tsx", ["app/(shop)/page.tsx"], ["app/shop/page.tsx"]],
	["app/[...slug]", ["app/[...slug]/page.tsx"], ["app/blog/page.tsx"]],
	["/etc/*.conf", ["/etc/a.conf"], ["etc/a.conf"]],
	[".", ["a.ts", "deep/.b"], []],
])("%s covers %j and not %j", (glob, covered, others) => {
	expect([...covered, ...others].filter(globOf(glob).covers)).toEqual(covered);
});

test("links are followed to a file that is not there yet, and a path that leads nowhere stays as it is", () => {
	const folder = withoutLinks(tempFolder());
	write(join(folder, "real/file"), "");
	symlinkSync("real", join(folder, "link"));
	symlinkSync("loop", join(folder, "loop"));
	expect(withoutLinks(join(folder, "link/new/a.ts"))).toBe(join(folder, "real/new/a.ts"));
	for (const path of ["loop", "real/file/below", "a\0b"].map((name) => join(folder, name)))
		expect(withoutLinks(path)).toBe(path);
});
