import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { actionOf } from "../../src/checks/action.ts";
import { holds } from "../support/judging.ts";

const folder = mkdtempSync(join(tmpdir(), "checks-"));
const root = join(folder, "project");
mkdirSync(join(root, "gen"), { recursive: true });
writeFileSync(join(root, "old.py"), "print(1)\n");
symlinkSync(root, join(folder, "link"));
symlinkSync(join(root, "gen"), join(root, "alias"));
afterAll(() => rmSync(folder, { recursive: true }));

const bash = (command) => ({ name: "bash", input: { command } });
const write = (path, content = "x") => ({ name: "write", input: { path, content } });
const edit = (path, oldText, newText) => ({ name: "edit", input: { path, edits: [{ oldText, newText }] } });
const act = (call, cwd = root) => actionOf(typeof call === "string" ? bash(call) : call, cwd, { hasRun: false });
const stops = (check, call) => holds(check, act(call), root);

function table(check, held, passed) {
	describe(check, () => {
		test.each(held)("holds %j", (call) => expect(stops(check, call)).toBe(true));
		test.each(passed)("passes %j", (call) => expect(stops(check, call)).toBe(false));
	});
}

table(
	"{run: [npm install, npm i], unless: [-g]}",
	[
		"npm install",
		"npm --silent i left-pad",
		"/usr/local/bin/npm install",
		"npm.cmd install",
		"\\npm 'inst'\"all\"",
		"npm $'install'",
		"npm \\\n  install",
		"cd web && npm install 2>&1 | tail -5",
		"npm i -g x; npm i y",
		"ls -g && npm install",
		"(npm install) &",
		"! npm install",
		"if true; then npm install; fi",
		"for d in a b; do (cd $d; npm i); done",
		"while read p; do npm i $p; done < list",
		"case $x in a) npm i;; esac",
		"setup() { npm install; }; setup",
		"echo $(npm install)",
		"echo `npm install`",
		'echo "done: $(npm install)"',
		"x=$(npm install)",
		"[[ -n $(npm install) ]]",
		"diff <(npm install) b",
		"cat <<EOF\n$(npm install)\nEOF",
		"bash -c 'npm install'",
		"bash -euo pipefail -lc 'cd x && npm install'",
		"sh -c \"bash -c 'npm i'\"",
		"eval npm install",
		"bash <<'EOF'\nnpm install\nEOF",
		"cat <<EOF | sudo sh -s arg\nnpm install\nEOF",
		"echo 'npm install' | bash",
		"bash <<< 'npm install'",
		"CI=1 npm install",
		"sudo -Eu deploy npm install",
		"env -u A B=1 npm install",
		"env -S 'npm install'",
		"timeout -k 5 60s npm install",
		"cat list | xargs -n 1 -I{} npm install {}",
		"nice -n 5 nohup npm install",
		"time npm install",
		"/usr/bin/time -f %e npm install",
		"command npm install",
		"exec npm install",
		"npx -y npm@10 install",
		"flock /tmp/l npm install",
		"find . -name package.json -execdir npm install \\;",
		"PM=npm; $PM install",
		"CMD='npm install'; $CMD",
		{ name: "powershell", input: { command: "cd .\\web; & npm install" } },
	],
	[
		"pnpm install",
		"npm uninstall x",
		"npm run install:all",
		"npm install -g x",
		"npm test && echo install",
		"npm exec playwright install",
		"git commit -m 'npm install'",
		"git commit -m \"$(cat <<'EOF'\nDon't npm install\n\n`npm install`\nEOF\n)\"",
		"grep -r 'npm install' .",
		"echo npm install",
		"echo '$(npm install)'",
		"ls # npm install",
		"cat > README.md <<EOF\nnpm install\nEOF",
		"cat <<'EOF'\n$(npm install)\nEOF",
		"python <<EOF\nnpm install\nEOF",
		"bash script.sh <<EOF\nnpm install\nEOF",
		"bash -n -c 'npm install'",
		"bash -c 'echo npm install'",
		"command -v npm install",
		"man npm install",
		"xargs grep npm install",
		"sudo -u npm install a b",
		"ssh web npm install",
		"npm install 'unclosed",
		"npm install; if",
		"",
		{ name: "bash", input: {} },
		{ name: "notes", input: { command: "npm install" } },
		{ name: "powershell", input: { command: "echo @'\nit's\nnpm install\n'@" } },
	],
);

table(
	"{run: [pytest], unless: [TZ=UTC, poetry run]}",
	[
		"python3.12 -X dev -m pytest",
		"uv run --with x pytest -q",
		"uv tool run pytest",
		"conda run -n a pytest",
		".venv/bin/pytest",
		"TZ=CET pytest",
		"TZ=UTC date; pytest",
		"(export TZ=UTC); pytest",
	],
	[
		"TZ=UTC pytest",
		'TZ="UTC" uv run pytest',
		"env TZ=UTC python -m pytest",
		"export TZ=UTC && pytest",
		"TZ=UTC bash -c pytest",
		"env TZ=UTC bash -c pytest",
		"poetry run pytest",
		"poetry run bash -c pytest",
		"uv add pytest",
		"pip install pytest",
		"python -c pytest",
	],
);

table(
	"{run: [git push --force, git push -f]}",
	["git push origin main --force", "git -C web push -uf origin x"],
	["git push --force-with-lease", "git push --follow-tags", "git fetch -f; git push", "git tag -f v1 -m push"],
);
table("{run: [git rebase]}", ["git rebase main"], ["git commit -am rebase", "git log --grep=rebase"]);
table("{run: [git commit -n]}", ["git commit -anm x", "git commit -S -n"], ["git commit -mnew", "git commit -m -n"]);
table("{run: [git commit *Signed-off*]}", ["git commit -m 'a\n\nSigned-off-by: b'"], ["git commit -m a"]);
table("{run: [git branch -m master]}", ["git -C a branch -m master main"], ["git branch master"]);
table("{run: [rm -rf dist]}", ["rm -fr dist", "rm -r -f ./dist/", "rm -rfv dist"], ["rm -r dist", "rm -rf dist2"]);
table("{run: [go test -r]}", ["go test -r"], ["go test -race"]);
table(
	"{run: [kubectl --context=prod], unless: [--dry-run]}",
	["kubectl --context prod apply", "kubectl apply --context=prod --dry-run=false"],
	["kubectl --context=production", "kubectl --context dev get prod", "kubectl --context=prod --dry-run=client"],
);
table(
	"{run: [pnpm db:*, pip* install]}",
	["pnpm run db:reset", "pip3 install x"],
	["pnpm mydb:reset", "uv pip install x"],
);
table(
	"{run: [npx prisma migrate reset]}",
	["npx prisma migrate reset --force", "npx -y prisma@5 migrate reset"],
	["npx prisma migrate dev"],
);
table("{run: [jest]}", ["pnpm -F web exec jest", "yarn dlx jest", "bundle exec jest"], ["pnpm add jest", "npx x jest"]);
table("{run: [sudo]}", ["ls | sudo tee x"], ["echo sudo"]);
table("{run: [./scripts/deploy.sh]}", ["bash scripts/deploy.sh", "./deploy.sh"], ["cat scripts/deploy.sh"]);
table("{run: [psql '*DROP TABLE*']}", ['psql -c "DROP TABLE a"'], ["psql -c 'SELECT 1'"]);

table(
	'{edit: ["gen/**"]}',
	[
		write("gen/a.ts"),
		write("@gen/.hidden/.a"),
		write("src/../gen/a.ts"),
		write("alias/a.ts"),
		edit("./gen/a.ts", "a", "b"),
		"echo x > gen/a",
		"make &>> gen/log",
		"{ a; b; } > gen/a",
		"> gen/a",
		"cd gen && echo x >> a",
		"cd src; cd -; touch gen/a",
		"pushd src; popd; touch gen/a",
		"a | sudo tee -a gen/a",
		"sed -i s/a/b/ gen/*.ts",
		"sed -i '' -e s/a/b/ gen/a",
		"sed -Ei.bak s/a/b/ gen/a",
		"perl -pi -e s/a/b/ gen/a",
		"cp a gen",
		"cp -t gen a b",
		"mv gen/a b",
		"install -m 644 a gen/a",
		"rm -rf gen",
		"git rm gen/a",
		"truncate -s 0 gen/a",
		"dd if=a of=gen/a",
		'OUT=gen; touch "$OUT/a"',
		"touch $PWD/gen/$name",
		'for f in gen/*.ts; do sed -i s/a/b/ "$f"; done',
		"for f in a.md gen/a; do rm $f; done",
		"env -C gen touch a",
		"bash -c 'cd gen; touch a'",
	],
	[
		write("src/gen/a.ts"),
		write("generated/a.ts"),
		write("../gen/a.ts"),
		write("old.py/a"),
		{ name: "read", input: { path: "gen/a.ts" } },
		"cat gen/a > b",
		"sort < gen/a",
		"cd gen && make >/dev/null 2>&1 >&2",
		"sed -n 1,5p gen/a",
		"sed -i -f gen/fix.sed a",
		"perl -Mstrict -ne print gen/a",
		"cp gen/a b",
		"touch -r gen/a b",
		"dd if=gen/a of=b",
		"git rm --cached gen/a",
		"echo 'x > gen/a'",
		"(cd gen); touch a",
		"cd gen > log",
		"cd $ELSEWHERE && touch gen/a",
		"cd /tmp && touch gen/a",
		"cd gen; touch $FILE",
	],
);

table("{edit: [src/gen/*.ts]}", ["rm -r src", "mv src lib"], ["rm -r src/lib", "touch src"]);
table(
	"{edit: [api.yaml, 'app/[id]/page.tsx']}",
	[write("api.yaml"), write("app/[id]/page.tsx")],
	[write("api.yaml.bak")],
);
table("{edit: [new/a.ts]}", ["mkdir new; cd new; cp ../lib/a.ts ."], ["cp lib/a.ts ."]);
table("{edit: [docs/]}", [write("docs/a/b.md")], [write("docs2/a.md")]);
table("{edit: [/docs]}", [write("docs/a.md")], [write("a/docs/a.md")]);
table("{edit: ['*.lock']}", [write("a.lock")], [write("web/a.lock")]);
table("{edit: ['**/dist']}", [write("dist/a"), write("web/dist/a/b")], [write("/elsewhere/dist/a"), write("distant")]);
table("{edit: ['~/.zshrc']}", ["echo x >> ~/.zshrc", "echo x >> $HOME/.zshrc", write("~/.zshrc")], [write(".zshrc")]);
table("{edit: ['app/(shop)/[id]/*.{ts,tsx}']}", [write("app/(shop)/[id]/a.tsx")], [write("app/shop/[id]/a.tsx")]);
table("{edit: ['**/*.ts', '!test']}", [write("a.ts")], [write("test/a.ts")]);

table(
	'{edit: ["**/*.py"], adds: ["print("]}',
	[
		edit("a.py", "x", "print(x)"),
		edit("a.py", "print(a)", "print(a)\nprint(b)"),
		{ name: "edit", input: { path: "a.py", oldText: "x", newText: "print(x)" } },
		write("new.py", "print(1)"),
		write("old.py", "print(1)\nprint(2)"),
		"cat > a.py <<'EOF'\nprint(1)\nEOF",
		"cat <<EOF | tee a.py\nprint(1)\nEOF",
		"echo 'print(1)' >> old.py",
		"printf '%s\\n' 'print(1)' > a.py",
		"sed -i 's/log(/print(/g' a.py",
		"sed -i '3a print(1)' a.py",
		"perl -pi -e 's|log\\(|print(|' a.py",
	],
	[
		edit("a.py", "print(x)", "log(x)"),
		edit("a.py", "print(a)", "print(b)"),
		edit("a.md", "x", "print(x)"),
		write("old.py", "print(2)\n"),
		"echo 'print(2)' > old.py",
		"sed -i 's/print(/log(/' a.py",
		"sed -i 's/print(a/print(b/' a.py",
		"sed -i '/print(/d' a.py",
		"python - > a.py <<EOF\nprint(1)\nEOF",
		"echo 'print(' 2> a.py",
		"rm old.py",
	],
);

test("a project reached through a link is the same project", () => {
	const link = join(folder, "link");
	for (const [at, cwd] of [
		[root, link],
		[link, root],
	]) {
		expect(holds("edit: gen", act(write("gen/a"), cwd), at)).toBe(true);
	}
});

test("a script that feeds itself, or is any jumble of shell, is read to an end", () => {
	expect(act("x='eval $x; eval $x'; eval $x").commands.length).toBeLessThan(1000);
	expect(act(`${"sudo ".repeat(5000)}ls`).commands.length).toBeLessThan(20);
	const loops = `${"for a in 1 2 3 4 5 6; do ".repeat(12)}ls${"; done".repeat(12)}`;
	expect(act(loops).commands.length).toBeLessThan(2500);
	const pieces = fc.constantFrom(
		..."'\"`$(){}<>|&;\\\n\0 =",
		"<<E",
		" -c ",
		"sh",
		"cd ",
		"cp ",
		"sed -i ",
		"a",
		"for ",
	);
	fc.assert(
		fc.property(fc.string({ unit: pieces, maxLength: 25 }), (text) => {
			expect(stops("edit: '**/*.py'", text)).toBe(false);
		}),
		{ seed: 1, numRuns: 1000 },
	);
});

test("the parser is loaded by the first shell command, without a warning", () => {
	const script = `
		import { createRequire } from "node:module";
		import { actionOf } from ${JSON.stringify(new URL("../../src/checks/action.ts", import.meta.url))};
		process.on("warning", (warning) => /strip/i.test(warning.message) || console.log(warning.message));
		const isLoaded = () => Object.keys(createRequire(process.cwd() + "/").cache).some((path) => path.includes("unbash"));
		actionOf({ name: "write", input: { path: "a" } }, process.cwd(), { hasRun: false });
		const before = isLoaded();
		actionOf({ name: "bash", input: { command: "ls" } }, process.cwd(), { hasRun: false });
		console.log(before, isLoaded());`;
	expect(execFileSync(process.execPath, ["--input-type=module", "-e", script], { encoding: "utf8" })).toBe(
		"false true\n",
	);
});
