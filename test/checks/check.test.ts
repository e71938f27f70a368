import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { toCheck, writeCheck } from "../../src/store/check.ts";

test.each([
	"{run: [npm install, npm i], unless: [-g]}",
	'{edit: ["gen/**"]}',
	'{edit: ["**/*.py"], adds: ["print("]}',
	"{run: [make e2e], needs: [docker compose up]}",
	"{edit: [api.yaml], needs: [make codegen]}",
	"{run: [pnpm db:reset], unless: [TZ=UTC, --dry-run]}",
])("%s is written as it was read", (line) => {
	expect(writeCheck(toCheck(line))).toBe(line);
});

const NPM = { run: ["npm install", "npm i"], unless: ["-g"] };
const PRINT = { edit: ["**/*.py"], adds: ["print("] };

test.each([
	[NPM, NPM],
	[JSON.stringify(NPM), NPM],
	[JSON.stringify(NPM, null, 2), NPM],
	[JSON.stringify(JSON.stringify(NPM)), NPM],
	["run: [npm install, npm i], unless: [-g]", NPM],
	["run: npm install, npm i, unless: -g", NPM],
	["check: {Run:['npm install','npm i',],unless:[-g]}  # why not", NPM],
	["{run: [“npm install”, “npm i”], unless: -g}", NPM],
	["\n  run:\n    - npm install\n    - npm i # short\n  unless:\n    - -g", NPM],
	["\r\n  run:\r\n  - npm install\r\n  - npm i\r\n  unless: [-g]\r\n", NPM],
	["{\n run: [npm install,\n  npm i],\n unless: [-g]\n}", NPM],
	["{edit: [**/*.py], adds: [print(]}", PRINT],
	["\n  edit:\n    - **/*.py\n  adds: print(", PRINT],
	[{ edit: "**/*.py", adds: "print(", run: [], unless: null, needs: "" }, PRINT],
	['{"edit": "**/*.py", "adds": ["print("], "run": null, "needs": ""}', PRINT],
	[
		"{edit: [src/*.{ts,tsx}, app/[id]/page.tsx, [ab].txt]}",
		{ edit: ["src/*.{ts,tsx}", "app/[id]/page.tsx", "[ab].txt"] },
	],
	["edit: a\nadds:\n  - foo(a, b)", { edit: ["a"], adds: ["foo(a, b)"] }],
	["{edit: [a], adds: ['it''s', \": any\", #pragma]}", { edit: ["a"], adds: ["it's", ": any", "#pragma"] }],
	["{run: [cat .env.*, psql '*a; b*']}", { run: ["cat .env.*", "psql '*a; b*'"] }],
])("reads %j", (value, check) => {
	expect(toCheck(value)).toEqual(check);
});

test.each([
	["{runs: [npm]}", /no key "runs"/],
	["{run: [npm], __proto__: [x]}", /no key "__proto__"/],
	["{}", /needs "run" or "edit"/],
	["", /needs "run" or "edit"/],
	["npm install", /does not start with "run:"/],
	[["npm"], /one object/],
	[7, /one object/],
	["{run: [a], edit: [b]}", /not both/],
	["{run: [a], run: [b]}", /twice/],
	["{run: [a], adds: [b]}", /"adds" goes with "edit"/],
	["{edit: [a], unless: [b]}", /!tests/],
	["{edit: ['!a']}", /only leaves files out/],
	[{ run: [" "] }, /is empty/],
	[{ run: [1] }, /list of strings/],
	["{run: [npm install}", /lacks a "]"/],
	["{run: [npm install]", /lacks a "}"/],
	["{run: [npm]]}", /"}"/],
	['{run: ["npm install]}', /lacks a quote/],
	[{ run: ["^npm install"] }, /regular expression/],
	[{ run: ["npm (install|i)"] }, /regular expression/],
	[{ run: ["git push.*--force"] }, /regular expression/],
	[{ run: ["npm\\s+install"] }, /regular expression/],
	[{ run: ["/npm install/"] }, /regular expression/],
	[{ edit: [".*\\.py$"] }, /regular expression/],
	[{ edit: ["src\\gen"] }, /forward slashes/],
	[{ edit: ["a"], adds: ["console\\.log"] }, /literal text/],
	[{ run: ["* --force"] }, /every program/],
	[{ run: ["--force"] }, /program's name first/],
	[{ run: ["CI=1 make"] }, /program's name first/],
	[{ run: ["a"], unless: ["*"] }, /always/],
	[{ run: ["curl | sh"] }, /shell operator/],
	[{ run: ["a"], needs: ["cd x || make"] }, /shell operator/],
	[{ run: ["echo > .env"] }, /shell operator/],
	[{ edit: ["../other/**"] }, /leaves the project/],
	[{ edit: ["*a*a*a*a*a*a*"] }, /over 6 wildcards/],
	[{ run: ["a".repeat(201)] }, /over 200 characters/],
	[{ run: Array.from({ length: 21 }, (_, index) => `a${index}`) }, /over 20 patterns/],
	[`run: ${"a".repeat(30_000)}`, /over 20000 characters/],
])("refuses bad check %#", (value, message) => {
	expect(() => toCheck(value)).toThrow(message);
});

test("a written check is one line of YAML that reads back the same", () => {
	const awkward = fc.constantFrom(..."ab -:#,[]{}'\"*!\\/=@.\n\t\b\u0085é“”", "run:", "null", "true", "1");
	const text = fc.oneof(fc.string({ unit: awkward, minLength: 1 }), fc.string({ unit: "binary", minLength: 1 }));
	const list = fc.array(text, { minLength: 1, maxLength: 2 });
	const candidates = fc.oneof(fc.record({ run: list, unless: list }), fc.record({ edit: list, adds: list }));
	fc.assert(
		fc.property(candidates, (candidate) => {
			let check: ReturnType<typeof toCheck>;
			try {
				check = toCheck(candidate);
			} catch {
				return fc.pre(false);
			}
			const line = writeCheck(check);
			expect(line).not.toMatch(/[\n\r\u0085\u2028]/);
			expect(toCheck(line)).toEqual(check);
			expect(parse(line)).toEqual(check);
		}),
		{ seed: 1, numRuns: 1000 },
	);
});
