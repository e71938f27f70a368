import * as fc from "fast-check";
import { expect, test } from "vitest";
import * as development from "../../bench/secrets/development.ts";
import { score } from "../../bench/secrets/score.ts";
import { createMask } from "../../src/base/secrets.ts";
import { printable } from "../../src/base/strings.ts";

const mask = createMask({ DEPLOY_TOKEN: "plain-looking-value", SSH_KEY: "/home/me/.ssh/id", HOME: "/home/someone" });
const RANDOM = "Zq8Lm3Xw7Rt2Vb9Nk4Hs6Jd1Fg5Pc0AyTe3U";

test.each([
	...["sk-", "sk-ant-api03-", "ghp_", "github_pat_", "glpat-", "xoxb-", "hf_", "sk_live_", "AIza"].map((prefix) => [
		`key ${prefix}${RANDOM}.`,
		RANDOM,
	]),
	[`id AKIA${"Q7".repeat(8)}`, "Q7Q7"],
	[`eyJ${RANDOM}.eyJ${RANDOM}.${RANDOM}`, RANDOM],
	[`-----BEGIN RSA PRIVATE KEY-----\n${RANDOM}\n-----END RSA PRIVATE KEY-----`, RANDOM],
	[`-----BEGIN OPENSSH PRIVATE KEY-----\n${RANDOM}\n${RANDOM}`, RANDOM],
	["postgres://app:p@ss!word@db/app", "ss!word"],
	["redis://:swordfish@cache", "swordfish"],
	["DB_PASSWORD=swordfish", "swordfish"],
	["DB_PASSWORD = swordfish", "swordfish"],
	["  POSTGRES_PASSWORD: swordfish", "swordfish"],
	['{"apiKey": "correct horse"}', "horse"],
	['write {"content":"password = \\"swordfish\\""}', "swordfish"],
	[`aws_secret_access_key = ${RANDOM}`, RANDOM],
	[`STRIPE_KEY=${RANDOM}`, RANDOM],
	[`curl -H "Authorization: Bearer ${RANDOM}"`, RANDOM],
	["curl -u me:swordfish https://x", "swordfish"],
	[`{"content":"keys\\nghp_${RANDOM}"}`, RANDOM],
	[`authorization: Basic ${RANDOM}==`, RANDOM],
	['os.environ["API_KEY"] = "swordfish"', "swordfish"],
	["DB_PASSWORD_PROD=swordfish", "swordfish"],
	["<password>swordfish</password>", "swordfish"],
	['{"password": "sword\\"fish"}', "fish"],
	[`| client_secret | ${RANDOM} |`, RANDOM],
	[`<key>APIToken</key>\n<string>${RANDOM}</string>`, RANDOM],
	[`BOT=${RANDOM}`, RANDOM],
	["bindpw hunter22", "hunter22"],
	["sqlcmd -U sa -P 'swordfish'", "swordfish"],
	["the password is hunter22", "hunter22"],
	["密码是 hunter22", "hunter22"],
	["log in with plain-looking-value", "plain-looking"],
])("masks %s", (text, secret) => {
	expect(mask(text)).not.toContain(secret);
	expect(mask(mask(text))).toBe(mask(text));
});

test.each([
	"Export DATABASE_URL before the tests",
	"never commit .env",
	"session: 019b5a1e-7c3d-7a41-9f2e-3b8d6c1a5e07",
	`"integrity": "sha512-${RANDOM}==", the sheet id is in https://example.com/sheets/${RANDOM}`,
	"oAuth2Client.verifySignedJwtWithCertsAsync",
	"Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8",
	"👩‍👩‍👧 🏴󠁧󠁢󠁳󠁣󠁴󠁿 می‌خواهم",
	"Set API_KEY=$OPENAI_API_KEY or TOKEN=<yours>",
	"const token = getToken(); password: string",
	"Invalid token: expired",
	'"password": "Mot de passe", PASSWORD_RESET_TIMEOUT=259200',
	"PASS src/auth/login2.test.ts",
	'credentials: "include", pad_token=tokenizer.eos_token, max_token=4096',
	"docker run --name mysql -p3306:3306 mysql",
	"max_tokens: 4096, the task-runner-configuration-file, npm_config_registry",
	"Open http://localhost:3000/users/@me with /home/me/.ssh/id",
])("leaves %s", (text) => {
	expect(printable(mask(text))).toBe(text);
});

test.each([
	["as printed", (row) => row],
	["escaped for JSON", (row) => JSON.stringify(`output\n${row}\n`)],
])("%s, at most 5 of the table's secrets get through and 2 of its look-alikes are harmed", (_, form) => {
	const { secrets, lookAlikes } = development;
	const { leaked, harmed } = score({ secrets: secrets.map(form), lookAlikes: lookAlikes.map(form) }, mask);
	expect(leaked.length, leaked.join("\n")).toBeLessThanOrEqual(5);
	expect(harmed.length, harmed.join("\n")).toBeLessThanOrEqual(2);
});

test("neither a long gap nor a long value lets a secret through", () => {
	const gap = " ".repeat(5000);
	expect(mask(`DB_PASSWORD:${gap}swordfish`)).toBe(`DB_PASSWORD:${gap}[secret]`);
	expect(mask(`token=${RANDOM.repeat(100)} token="${RANDOM.repeat(100)}"`)).toBe('token=[secret] token="[secret]"');
});

test("only the value goes", () => {
	expect(mask(`GET /a?token=${RANDOM}&page=2 {\\"password\\":\\"swordfish\\"}`)).toBe(
		'GET /a?token=[secret]&page=2 {\\"password\\":\\"[secret]\\"}',
	);
});

test("masked text does not change when it is masked again", () => {
	const pieces = [...development.secrets, ...development.lookAlikes].flatMap((row) => row.split(/[⟦⟧]/));
	const text = fc.array(fc.oneof(fc.constantFrom(...pieces), fc.constantFrom(..." \n\"'\\=:")), { maxLength: 12 });
	fc.assert(
		fc.property(text, (parts) => mask(mask(parts.join(""))) === mask(parts.join(""))),
		{ seed: 1, numRuns: 2000 },
	);
});

test("printable text has no escape codes or direction overrides", () => {
	expect(printable("a\x1b[31mb\x1b]0;title\x07c\x9b\u202ed\r\ne\x1b")).not.toMatch(/[^\n -~]/);
});
