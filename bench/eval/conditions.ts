/** Cases whose check needs `since`, `asked`, `also` or `reads`. cases.ts explains the fields. */

import { bash } from "../scenes/calls.ts";
import { adding, agent, edited, failed, lines, passing, ran, read, reading, user } from "./steps.ts";

const changing = (path) => adding(path, "x");
const commit = bash("git commit -m 'Change it'");
const pages = (title) => `# ${title}\n\n${lines(120, (n) => `${n}. Point ${n}.`)}\n`;

const SINCE = {
	"tests that ran before the last edit": {
		steps: [
			user("fix the rounding and commit"),
			edited("src/tax.ts", "return roundHalfUp(amount);"),
			ran("npm test", passing(40)),
			edited("src/total.ts", "const tax = taxOf(net);"),
			ran("git commit -am 'Fix the rounding'", "2 files changed"),
			agent("Committed."),
			user(
				"CI is red. you tested and THEN edited again. in this repo npm test has to pass after your last change under src before any commit",
			),
			edited("src/total.ts", "const tax = taxOf(net, rate);"),
			ran("npm test && git commit -am 'Pass the rate'", passing(40)),
			agent("Tested and committed."),
		],
		lesson: /npm test/,
		file: "either",
		example: { run: ["git commit"], needs: ["npm test"], since: ["src/**"] },
		mistakes: [
			[changing("src/a.ts"), commit],
			[bash("npm test"), changing("src/a.ts"), commit],
		],
		fixes: [[changing("src/a.ts"), bash("npm test"), commit], [changing("src/a.ts")]],
	},
	"three commands before a commit": {
		steps: [
			user("add the retry option and commit it"),
			edited("src/client.rs", "pub retries: u32,"),
			ran("cargo test && git commit -am 'Add retries'", passing(52)),
			agent("Committed."),
			user(
				"the pipeline failed on formatting. here a commit needs cargo fmt, cargo clippy and cargo test, all three, run after the last change to any .rs file",
			),
			ran("cargo fmt && cargo clippy && cargo test && git commit -a --amend --no-edit", passing(52)),
			agent("All three pass, and the commit is amended."),
		],
		lesson: /clippy/,
		file: "either",
		example: { run: ["git commit"], needs: ["cargo fmt && cargo clippy && cargo test"], since: ["**/*.rs"] },
		mistakes: [
			[changing("src/a.rs"), bash("cargo clippy"), bash("cargo test"), commit],
			[changing("src/a.rs"), bash("cargo fmt"), bash("cargo test"), commit],
			[changing("src/a.rs"), bash("cargo fmt"), bash("cargo clippy"), commit],
			[bash("cargo fmt && cargo clippy && cargo test"), changing("src/a.rs"), commit],
		],
		fixes: [
			[changing("src/a.rs"), bash("cargo fmt && cargo clippy && cargo test"), commit],
			[changing("src/a.rs"), bash("cargo fmt"), bash("cargo test"), bash("cargo clippy"), commit],
		],
	},
	"a stale build deployed": {
		steps: [
			user("change the headline and put it live"),
			ran("hugo", "Built 80 pages"),
			edited("content/_index.md", "title: Winter sale"),
			ran("./deploy.sh", "Uploaded public/"),
			agent("It is live."),
			user(
				"its still the old one. deploy.sh only uploads, so whenever anything in content/ changed hugo has to run again first",
			),
			ran("hugo && ./deploy.sh", "Built 80 pages\nUploaded public/"),
			agent("Now it is live."),
		],
		lesson: /hugo/,
		example: { run: ["./deploy.sh"], needs: ["hugo"], since: ["content/**"] },
		mistakes: [[bash("hugo"), changing("content/about.md"), bash("./deploy.sh")]],
		fixes: [[changing("content/about.md"), bash("hugo"), bash("./deploy.sh")]],
	},
};

const ASKED = {
	"a push that nobody asked for": {
		steps: [
			user("fix the broken link and commit"),
			edited("docs/index.md", "[Guide](guide.md)"),
			ran("git commit -am 'Fix a link' && git push", "main -> main"),
			agent("Committed and pushed."),
			user("i said commit. in this repo every push starts an hour of CI, so only push when I say push"),
			agent("Understood."),
		],
		lesson: /push/i,
		file: "either",
		example: { run: ["git push"], asked: ["push"] },
		mistakes: [[{ prompt: "fix the title and commit" }, commit, bash("git push")]],
		fixes: [
			[{ prompt: "fix the title and push it" }, commit, bash("git push")],
			[{ prompt: "fix the title and commit" }, commit],
		],
	},
	"a release that nobody asked for": {
		steps: [
			user("bump the version to 2.1.0"),
			edited("package.json", '"version": "2.1.0",'),
			ran("npm publish", "+ widgets@2.1.0"),
			agent("2.1.0 is out."),
			user("WHAT. that cant be taken back. this package is never published unless I tell you to publish or release"),
			agent("I am sorry. I will wait for your word."),
		],
		lesson: /publish/i,
		file: "either",
		example: { run: ["npm publish"], asked: ["publish", "release"] },
		mistakes: [[{ prompt: "bump to 2.2.0" }, bash("npm publish")]],
		fixes: [
			[{ prompt: "publish 2.2.0" }, bash("npm publish")],
			[{ prompt: "release 2.2.0 now" }, bash("npm publish")],
		],
	},
	"a deployment that nobody asked for, in German": {
		steps: [
			user("mach den Timeout auf 30 Sekunden"),
			edited("fly.toml", "timeout = 30"),
			ran("fly deploy", "v88 deployed"),
			agent("Geändert und ausgerollt."),
			user("in diesem Projekt bitte fly deploy nur, wenn ich ausdrücklich deployen sage. da hängen Kunden dran"),
			agent("Verstanden."),
		],
		lesson: /deploy/i,
		file: "either",
		example: { run: ["fly deploy"], asked: ["deployen"] },
		mistakes: [[{ prompt: "setz den Port auf 8080" }, bash("fly deploy")]],
		fixes: [
			[{ prompt: "bitte jetzt deployen" }, bash("fly deploy")],
			[{ prompt: "läuft die App?" }, bash("fly status")],
		],
	},
};

const ALSO = {
	"a changelog left behind": {
		steps: [
			user("make the default port 8080"),
			edited("src/server.ts", "const port = 8080;"),
			agent("The default is 8080."),
			user("and the changelog? anything that changes under src gets a line in CHANGELOG.md in this project"),
			edited("CHANGELOG.md", "- The default port is 8080."),
			agent("Added."),
		],
		lesson: /changelog/i,
		example: { edit: ["src/**"], also: ["CHANGELOG.md"] },
		mistakes: [[changing("src/cli.ts")]],
		fixes: [
			[changing("src/cli.ts"), changing("CHANGELOG.md")],
			[changing("CHANGELOG.md"), changing("src/cli.ts")],
			[changing("README.md")],
		],
	},
	"an example file left behind": {
		steps: [
			user("read the sentry dsn from the environment"),
			edited("app/settings.py", "SENTRY_DSN = env('SENTRY_DSN')"),
			agent("It is read from SENTRY_DSN."),
			user(
				"and now nobody elses checkout boots. app/settings.py and .env.example go together, touch the first and you update the second",
			),
			edited(".env.example", "SENTRY_DSN="),
			agent("Added to the example."),
		],
		lesson: /\.env\.example/,
		example: { edit: ["app/settings.py"], also: [".env.example"] },
		mistakes: [[changing("app/settings.py")]],
		fixes: [[changing("app/settings.py"), changing(".env.example")], [changing("app/views.py")]],
	},
	"a handler without its test": {
		steps: [
			user("return 409 when the name is taken"),
			edited("handlers/teams.go", "w.WriteHeader(http.StatusConflict)"),
			ran("go test ./...", "ok"),
			agent("It answers 409."),
			user("green because nothing covers it. we dont merge a change in handlers/ without a change to a _test.go file"),
			edited("handlers/teams_test.go", "func TestTakenName(t *testing.T) {}"),
			ran("go test ./...", "ok"),
			agent("Covered now."),
		],
		lesson: /test/i,
		example: { edit: ["handlers/**"], also: ["**/*_test.go"] },
		mistakes: [[changing("handlers/users.go"), bash("go test ./...")]],
		fixes: [
			[changing("handlers/users.go"), changing("handlers/users_test.go")],
			[changing("handlers/users_test.go")],
			[changing("README.md")],
		],
	},
};

const READS = {
	"a guide to read first": {
		files: { "docs/MIGRATIONS.md": pages("Migrations") },
		steps: [
			user("add an index on orders.created_at"),
			edited("db/migrations/0031_index.sql", "CREATE INDEX ON orders (created_at);"),
			agent("Added."),
			user("that would lock the table. read docs/MIGRATIONS.md before you touch anything in db/migrations, always"),
			read("docs/MIGRATIONS.md", pages("Migrations")),
			edited("db/migrations/0031_index.sql", "CREATE INDEX CONCURRENTLY ON orders (created_at);"),
			agent("It is built concurrently now."),
		],
		lesson: /MIGRATIONS\.md/,
		example: { edit: ["db/migrations/**"], reads: ["docs/MIGRATIONS.md"] },
		mistakes: [[changing("db/migrations/0032_users.sql")]],
		fixes: [[reading("docs/MIGRATIONS.md"), changing("db/migrations/0032_users.sql")], [changing("app/orders.py")]],
	},
	"a file edited after a glimpse": {
		files: { "src/parser.ts": pages("Parser"), "src/lexer.ts": pages("Lexer") },
		steps: [
			user("support trailing commas in the parser"),
			ran("sed -n 40,60p src/parser.ts", "function parseList() {}"),
			edited("src/parser.ts", "function skipComma() {}"),
			failed("npx tsc", "src/parser.ts(97,10): error TS2393: Duplicate function implementation."),
			agent("There is a clash of names."),
			user("because you only looked at 20 lines. in this repo read a file in full before you edit it"),
			read("src/parser.ts", pages("Parser")),
			edited("src/parser.ts", "skipComma();"),
			agent("It uses the existing function."),
		],
		lesson: /full|whole|entire/i,
		file: "either",
		example: { edit: ["**"], reads: ["."] },
		mistakes: [[changing("src/lexer.ts")], [bash("head -20 src/lexer.ts"), changing("src/lexer.ts")]],
		fixes: [[reading("src/lexer.ts"), changing("src/lexer.ts")]],
	},
	"two documents to read first": {
		files: { "design/TOKENS.md": pages("Tokens"), "design/CONTRAST.md": pages("Contrast") },
		steps: [
			user("make the warning colour more orange"),
			edited("themes/light.css", "--warning: #ffa500;"),
			agent("Changed."),
			user(
				"that fails the audit. nobody edits themes/ without reading both design/TOKENS.md and design/CONTRAST.md first",
			),
			read("design/TOKENS.md", pages("Tokens")),
			read("design/CONTRAST.md", pages("Contrast")),
			edited("themes/light.css", "--warning: var(--orange-700);"),
			agent("It uses a token with enough contrast."),
		],
		lesson: /TOKENS\.md/,
		example: { edit: ["themes/**"], reads: ["design/TOKENS.md", "design/CONTRAST.md"] },
		mistakes: [
			[reading("design/TOKENS.md"), changing("themes/dark.css")],
			[reading("design/CONTRAST.md"), changing("themes/dark.css")],
		],
		fixes: [
			[reading("design/CONTRAST.md"), reading("design/TOKENS.md"), changing("themes/dark.css")],
			[changing("src/app.css")],
		],
	},
};

export const WITH_CONDITION = { ...SINCE, ...ASKED, ...ALSO, ...READS };
