/** Masks secrets by their shape, by the name they are assigned to, and by their value in the environment. */

import { printable } from "./strings.ts";

const MASK = "[secret]";

/** Every repeat is bounded or anchored by a look-behind, so that masking stays linear on any input. */
const SHAPES: RegExp[] = [
	/-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:[\s\S]{0,10000}?-----END [A-Z ]{0,50}-----|(?:\s+[\w+/=]{16,})*)/g,
	/(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
	/(?<![\w-])(?:sk|rk|xai|pplx|csk)-(?=[\w-]{0,200}(?:\d|[A-Z]|[a-z]{20}))[\w-]{20,}/g,
	/\b(?:[sr]k_(?:live|test)|whsec|gh[pousr]|github_pat|gsk|hf|npm|r8|shpat|dop_v1|lin_api|sbp|ntn)_(?=\w{0,40}[A-Za-z\d]{16})\w{16,}/g,
	/(?<![\w-])(?:glpat|xox[abeprs]|xapp|pypi|nvapi|tvly|GOCSPX)-(?=[\w-]{0,60}[A-Z\d])[\w-]{16,}/g,
	/\b(?:(?:AKIA|ASIA)[A-Z\d]{16}|AKID[A-Za-z\d]{32}|LTAI[A-Za-z\d]{12,20})\b/g,
	/(?<![\w-])(?:AIza[\w-]{30,}|ya29\.[\w.-]{20,}|SG\.[\w-]{16,}\.[\w-]{16,}|\d{8,10}:AA[\w-]{30,})/g,
	/(?<=hooks\.slack\.com\/services\/|discord\.com\/api\/webhooks\/)[\w/-]{20,}/g,
];

/** What comes before the secret, then the secret. */
const POSITIONS: RegExp[] = [
	/(:\/\/[^\s:/@]{0,100}:)([^\s/]{1,200})(?=@)/g,
	/(\b(?:Bearer|Authorization["']?: *["']?(?:Basic|token|Bearer)) +)((?=[\w.~+/-]{0,40}[\d=A-Z])[\w.~+/=-]{12,})/g,
	/(\bcurl\b[^\n]{0,200}? (?:-u|--user) +["']?[^\s:]{1,100}:)([^\s"']+)/g,
	/(\bmysql\w{0,8} [^\n]{0,200}?(?<= )-p["']?)([^\s"']{4,})/g,
	/(--(?:password|token|api-key|secret) +["']?)((?=\S{0,40}\d)[^\s"']{6,})/g,
	/(\b(?:password|passphrase|api key|token) is +["'`]?)((?=\S{0,40}\d)[^\s"'`,]{6,})/gi,
	/((?:密码|密钥|令牌|口令) ?[是为:：=] *["'`]?)([!#-&(-_a-~]{6,})/g,
];

const NAME =
	"(?:secret|token|passw(?:or)?d|passphrase|[_-]pass|[_-]pwd|credentials?|(?:api|access|private|secret|account|auth|signing|encryption|master|license)[_-]?key(?:[_-]base)?)";
const ASSIGNMENT = new RegExp(
	`((?:${NAME}|_key(?=\\W{1,4}[\\w+/-]{0,40}\\d)(?=\\W{1,4}[\\w+/-]{20}))(?:\\\\?["'])?[ \\t]{0,8}(?:=|:=?)[ \\t]{0,8})(?:(\\\\?["'\`])([^\\n]{1,500}?)\\2|([^\\s"'\`,;=:&][^\\s"'\`,;]*))`,
	"gi",
);
const SECRET_VARIABLE = new RegExp(`${NAME}(?:_|$)|_KEY$|_PAT$`, "i");
/** A reference to a secret, or a blank for one, is worth remembering. */
const PLACEHOLDER =
	/^(?:[$%<{[(*…]|\.\.\.|x{3,}$|your[_-]|process\.env|os\.|env\.|secrets\.|(?:true|false|null|none|undefined|string|str|required)$)/i;

function maskAssignment(all: string, name: string, quote = "", quoted?: string, bare?: string): string {
	const value = quoted ?? bare ?? "";
	// "token: expired" is prose and "token = getToken()" is code, while "DB_PASSWORD: swordfish" is neither.
	const isSetting = name.endsWith("=") || /^[A-Z_]+\W+$|^pass/.test(name);
	const isCode = /^[\w.]+[(<[]/.test(value);
	const isWord = /^[\p{L}_.]{1,24}[.!?)]*$/u.test(value);
	const harmless = PLACEHOLDER.test(value) || value.length < 4 || (!quote && (isCode || (isWord && !isSetting)));
	return harmless ? all : `${name}${quote}${MASK}${quote}`;
}

function secretValues(env: NodeJS.ProcessEnv): string[] {
	return Object.keys(env)
		.filter((name) => SECRET_VARIABLE.test(name))
		.map((name) => env[name] ?? "")
		.filter((value) => value.length >= 8 && !/^(?:[/~.]|[A-Z]:\\|[a-z]{1,11}$)/.test(value))
		.sort((a, b) => b.length - a.length);
}

export type Mask = (text: string) => string;

/** As `safeText`, for many texts: the environment is read once. `known` are further values to hide, such as the session's key. */
export function createMask(env: NodeJS.ProcessEnv = process.env, known: string[] = []): Mask {
	const values = [...known.filter((value) => value.length >= 8), ...secretValues(env)];
	return (text) => {
		// An escape code in the middle of a secret would hide it from the patterns.
		let masked = printable(text);
		for (const value of values) masked = masked.replaceAll(value, MASK);
		for (const shape of SHAPES) masked = masked.replace(shape, MASK);
		for (const position of POSITIONS) {
			masked = masked.replace(position, (all, lead, value) => (PLACEHOLDER.test(value) ? all : lead + MASK));
		}
		return masked.replace(ASSIGNMENT, maskAssignment);
	};
}

/** Text that may go to a terminal, a file or a model: without secrets and without control characters. */
export function safeText(text: string): string {
	return createMask()(text);
}
