import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { act, root, table } from "./tables.ts";

describe("subcommands", () => {
	table(
		"{run: [git push]}",
		[
			"git -C web -c a=b --no-pager push",
			"git --git-dir .git push",
			"git --namespace x push",
			"git push origin stash",
			"git $OPTIONS push",
			"git subtree push -P a b c",
			"git submodule foreach git push",
			"git -C status push",
		],
		[
			"git stash push",
			"git grep -n push",
			"git push --help",
			"git push -h",
			"git help push",
			"git --no-pager log push",
			"git -C push status",
			"git checkout -b push",
			"git config alias.p push",
			"git --no-pager stash push",
		],
	);
	table("{run: [git add]}", ["git add ."], ["git remote add a b", "git submodule add a", "git worktree add x"]);
	table("{run: [git stash drop]}", ["git stash drop -q"], ["git stash push -m drop"]);
	table(
		"{run: [npm test]}",
		[
			"npm run test",
			"npm t",
			"npm -w web test",
			"npm --loglevel warn test",
			"npm run -s test -- a",
			"npm --prefix web run test",
		],
		[
			"npm run lint test/",
			"npm run lint -- test",
			"npm -w test run build",
			"npm i test",
			"npm test --help",
			"npm run -s lint test",
		],
	);
	table("{run: [npm run build]}", ["npm run build -w a"], ["npm run clean build"]);
	table(
		"{run: [pnpm run build]}",
		["pnpm build", "pnpm -r build", "pnpm --filter web run build"],
		["pnpm add build", "pnpm --filter build test"],
	);
	table("{run: [pnpm --filter web e2e]}", ["pnpm e2e --filter web", "pnpm --filter=web e2e"], ["pnpm e2e"]);
	table("{run: [pnpm install]}", ["pnpm i"], ["pnpm playwright install", "pnpm exec playwright install"]);
	table("{run: [bun test], unless: [run]}", ["bun test"], ["bun run test"]);
	table("{run: [yarn add]}", ["yarn workspace web add x", "yarn global add x"], ["yarn why add"]);
	table(
		"{run: [docker compose down]}",
		["docker compose -f a.yml down", "docker --context x compose down"],
		["docker compose logs down", "docker run x compose down"],
	);
	table("{run: [docker prune]}", ["docker system prune"], ["docker logs prune"]);
	table("{run: [gh pr merge]}", ["gh -R a/b pr merge 1"], ["gh pr list --search merge", "gh issue view pr merge"]);
	table("{run: [kubectl delete]}", ["kubectl -n a --kubeconfig k delete pod x"], ["kubectl auth can-i delete pods"]);
	table("{run: [cargo test]}", ["cargo +nightly test"], ["cargo run -- test", "cargo build --bin test"]);
	table("{run: [make test]}", ["make clean test"], ["make test --help"]);
	table("{run: [kubectl prod, git main push]}", ["kubectl get pods -n prod", "git push origin main"], ["git push"]);
	table("{run: [tsc, du, git --help]}", ["tsc", "du -h", "git push --help"], ["tsc --version", "npx tsc -h"]);
});

describe("messages", () => {
	const heredoc = (text) => `git commit -m "$(cat <<'EOF'\n${text}\n\nIt's more.\nEOF\n)"`;
	table(
		'{run: [git commit], unless: ["fix(*", "feat: *", skip ci]}',
		[
			"git commit -m 'a fix(ui): x'",
			heredoc("update fix(ui)"),
			"git commit -m 'ci must not skip'",
			"git commit -m x -m 'fix(a): b'",
			"git commit -F - <<E\nx\nE",
		],
		[
			"git commit -m 'fix(ui): x'",
			"git commit -am 'feat: x'",
			"git commit -m'fix(ui): x'",
			"git commit --message='fix(ui): x'",
			heredoc("fix(ui): x"),
			"git commit -F - <<E\nfix(ui): x\nE",
			"M='fix(a): b'; git commit -m \"$M\"",
			"git commit -m 'docs [skip ci]'",
			"rtk git commit -m 'fix(a): b'",
		],
	);
	table('{run: [git commit "WIP*"]}', [heredoc("WIP x"), "git commit -m 'WIP: --help'"], [heredoc("Drop WIP")]);
});

describe("spellings", () => {
	const starts = [
		"pnpm",
		"pnpm -F db",
		"yarn workspace db",
		"yarn",
		"yarn run",
		"bun",
		"dotenv --",
		"dotenv -e .env.test --",
		"dotenv run",
		"npx dotenv -e a -- npx",
		"pnpm dotenv --",
		"mise exec --",
		"mise x node@22 -- pnpm",
		"doppler run -c dev --",
		"docker compose exec web",
		"docker compose -f a.yml exec -T -e A=1 web npx",
		"docker compose run --rm web",
		"docker-compose exec web",
		"docker exec -it web",
		"rtk",
		"rtk proxy",
		"rtk -v err npx",
	];
	table(
		"{run: [prisma migrate reset]}",
		starts.map((start) => `${start} prisma migrate reset`),
		[
			"pnpm add prisma migrate reset",
			"docker compose logs prisma migrate reset",
			"mise use prisma migrate reset",
			"pnpm prisma migrate dev --name reset",
			"pnpm prisma migrate reset --help",
		],
	);
	table("{run: [pytest], unless: [docker]}", ["pytest"], ["docker compose exec web pytest"]);
	table(
		"{run: [python manage.py flush, pip install]}",
		["python3 manage.py flush", "python3.12 manage.py flush", "pip3 install x"],
		["pipx install x"],
	);
	table("{run: [python], unless: [uv run]}", ["python3 a.py"], ["uv run python3 a.py"]);
	table("{run: [python]}", ["python a.py"], ["python3 a.py"]);
	table(
		"{run: [git push --force]}",
		["git push -f", "git push -uf a b", "rtk git push -f"],
		["git push --force-with-lease"],
	);
	table(
		"{run: [git push --force main]}",
		["git push origin +HEAD:main", "git push origin +main"],
		["git push origin main", "git push -f origin main:x"],
	);
	table(
		"{run: [uv run pytest, pnpm build]}",
		["uv run --with x pytest", "uv run .venv/bin/pytest", "pnpm turbo run build"],
		["uv add pytest"],
	);
	table("{run: [git --no-verify]}", ["git commit -nm x"], ["git push -n", "git log -n 1"]);
	table("{run: [rm -rf]}", ["rm --recursive --force a", "rm -Rf a"], ["rm -f a"]);
	table(
		"{run: [git push]}",
		[
			"git push\nif",
			"git push\necho 'a\nb",
			"git push\nif a; then\nb\n",
			"git push\n}\nb",
			"git push\na |\n",
			"git push\ncat <<E\na",
			`git push\nif a; then\n${"b\n".repeat(500)}`,
		],
		["git push; if", "a )\ngit push", "if a; then\ngit push\n", "git push &&\n)", "if a; then\ngit push\n)\nfi"],
	);
});

describe("what a call's success proves", () => {
	const find = (script) => act(script).commands.find(({ program }) => program === "x");
	test.each([
		"x",
		"a && x && b",
		"a; x",
		"set -e; x; a",
		"x || exit 1; a",
		"set -o pipefail; x | tail",
		"(cd a && x)",
		"bash -c x",
		"timeout 5 x",
	])("%j proves x", (script) => expect(find(script).isProven).toBe(true));
	test.each([
		"x; a",
		"x || true",
		"true || x",
		"false && x; a",
		"false && x || true",
		"x | tail",
		"x &",
		"! x",
		"if a; then x; fi",
		"f() { x; }",
		"echo $(x)",
		"exit 0; x",
		"x\nif",
	])("%j does not", (script) => expect(find(script).isProven).toBe(false));
	test.each([
		["a; x", true],
		["cd a && x", true],
		["false && x", false],
		["a || x", false],
		["if a; then x; fi", false],
	])("%j surely runs x: %s", (script, runs) => expect(find(script).surelyRuns).toBe(runs));
});

test.each([
	["cd gen && a", "gen"],
	["(cd gen); a", ""],
	["git -C gen -C a status", "gen/a"],
	["git grep -C 3 a", ""],
	["npm --prefix=gen i", "gen"],
	["pnpm -C gen exec a", "gen"],
	["cd gen; cd $(git rev-parse --show-toplevel); a", ""],
	["cd $X; a", undefined],
])("%j acts in %j", (script, folder) =>
	expect(act(script).commands.at(-1).cwd).toBe(folder === undefined ? folder : join(root, folder)),
);
