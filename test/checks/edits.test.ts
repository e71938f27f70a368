import { expect, test } from "vitest";
import { act, table } from "./tables.ts";

const tool = (name, input) => ({ name, input });
const write = (path, content = "x") => tool("write", { path, content });
const files = Array.from({ length: 1000 }, (_, number) => `src/file${number}.ts`).join(" ");
const patch = "*** Begin Patch\n*** Update File: gen/a.ts\n@@\n-a\n+b\n*** End Patch";

table(
	'{edit: ["gen/**"]}',
	[
		"find gen -exec sed -i s/a/b/ {} +",
		"find src gen -name '*.ts' -exec rm {} \\;",
		"find . -path './gen/*' -delete",
		"find gen -type f -exec sh -c 'echo x > {}' \\;",
		"find gen -print0 | sort -z | xargs -0 rm",
		'find gen | while read -r f; do rm "$f"; done',
		"grep -rl x gen | xargs sed -i s/a/b/",
		"rg -l -e x gen | xargs -I % sed -i s/a/b/ %",
		"git ls-files gen | xargs rm",
		"git grep -l x -- gen | xargs perl -pi -e s/a/b/",
		"ls gen/*.ts | xargs rm",
		"sed -i s/a/b/ $(grep -rl x src gen)",
		"for f in $(find gen); do rm $f; done",
		"git -C gen rm a.ts",
		"find -L gen | grep ts | xargs rm",
		"while read f; do rm $f; done < <(find gen)",
		"git -c a=b mv gen/a b",
		"rm -rf {gen,dist}",
		"rm -rf ./{a,{b,gen}}/x",
		"for d in {a,gen}; do rm -r $d; done",
		"F='a gen/b'; rm $F",
		'touch "$(pwd)/gen/a"',
		"touch `pwd`/gen/a",
		'cd src; rm "$(git rev-parse --show-toplevel)"/gen/a',
		"R=$(git rev-parse --show-toplevel); echo > $R/gen/a",
		`apply_patch <<'E'\n${patch}\nE`,
		"git apply <<E\n--- a/gen/a\n+++ b/gen/a\n@@\n+x\nE",
		tool("exec_command", { cmd: "rm a", workdir: "gen" }),
		tool("shell", { command: ["bash", "-lc", "rm gen/a"] }),
		tool("Bash", { command: "rm gen/a" }),
		tool("process", { action: "start", command: "rm gen/a" }),
		tool("apply_patch", { input: patch }),
		tool("apply_patch", { operations: [{ type: "update_file", path: "gen/a", diff: "+a" }] }),
		tool("edit", { multi: [{ path: "a" }, { path: "gen/a", oldText: "a", newText: "b" }] }),
		tool("mcp__fs__write_file", { file_path: "gen/a", content: "a" }),
		tool("delete_file", { path: "gen/a" }),
	],
	[
		"find gen -exec grep x {} +",
		"find gen -exec cp {} /tmp \\;",
		"find . -not -path './gen/*' -exec sed -i s/a/b/ {} +",
		"find . -path ./gen -prune -o -name '*.ts' -exec rm {} +",
		"grep -rl gen src | xargs sed -i s/a/b/",
		"grep -rl x gen | xargs wc -l",
		"find gen > list",
		"find gen | xargs -I{} cp {} out/",
		"git -C src rm gen/a",
		"rm '{gen,dist}'",
		"cd src; touch $(pwd)/gen/a",
		"touch $(mktemp -d)/gen/a",
		tool("read_file", { path: "gen/a" }),
		tool("ssh_exec", { command: "rm gen/a", host: "a" }),
		tool("str_replace_editor", { command: "view", path: "gen/a" }),
	],
);

test("a loop is read for each of a thousand files", () => {
	expect(act(`for f in ${files}; do sed -i s/a/b/ "$f"; done`).writes).toHaveLength(1000);
});

test("output that doubles at each step is followed only so far", () => {
	expect(act(`touch ${"$(echo {a,b}".repeat(40)}${")".repeat(40)}`).writes.length).toBeLessThan(20_000);
	expect(act(`echo a ${"| xargs -I{} echo {}{} ".repeat(40)}| xargs touch`).writes).toHaveLength(1);
});

test("braces that multiply are expanded only so far", () => {
	expect(act(`touch ${"{a,b}".repeat(40)}`).writes.length).toBeLessThan(300);
});

table(
	'{edit: ["**/*.py"]}',
	["find . -name '*.py' -delete", "grep -rl --include='*.py' x . | xargs sed -i s/a/b/"],
	["find . -name '*.pyc' -delete"],
);
table(
	'{edit: ["app/[...slug]/**", "app/[[...all]]/*.tsx", "**/[user-id].tsx", "app/[id]/**"]}',
	[
		write("app/[...slug]/a/page.tsx"),
		write("app/[[...all]]/page.tsx"),
		write("a/[user-id].tsx"),
		write("app/[id]/a"),
		"rm -r 'app/[[...all]]'",
	],
	[write("app/s/page.tsx"), write("app/i/a"), write("a/u.tsx")],
);
table(
	'{edit: ["*.[ch]", "v[0-9]/**", "[Mm]akefile", "[0-9]/*"]}',
	[write("a.c"), write("v1/a"), write("makefile"), write("1/a")],
	[write("a.o")],
);
table(
	'{edit: ["**"], adds: ["print(", as any, sk_live_, ".only(", 调试]}',
	[
		...["x;print(1)", "(a as any)", "sk_live_123", "it.only(", "先调试吧"].map((text) => write("a", text)),
		"sed -i 's/$/\\nprint(1)/' a",
		tool("edit", { path: "a", oldText: "pprint(1)", newText: "print(1)" }),
	],
	["pprint(1)", "my_print(1)", "as anything", "has any"].map((text) => write("a", text)),
);
