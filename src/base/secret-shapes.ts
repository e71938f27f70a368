/** Secrets that need no name: tokens of a known shape, and passwords in a known place of an address or a command. */

import { isPlaceholder, looksLikeToken, wordsOf } from "./secret-values.ts";

export type Span = [start: number, end: number];

/** Every repeat is bounded, anchored by a look-behind or sure to match, so that masking stays linear on any input. */
const SHAPES: RegExp[] = [
	/-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:(?:(?!-----)[\s\S]){0,20000}-----END [A-Z ]{0,50}-----|(?:\s+(?:[\w+/=]{16,}|(?:Proc-Type|DEK-Info): \S+))*)/g,
	/(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
	/(?<![\w-])(?:sk|rk|xai|pplx|csk)-(?=[\w-]{0,200}(?:\d|[A-Z]|[a-z]{20}))[\w-]{20,}/g,
	/\b(?:[sr]k_(?:live|test)|whsec|gh[pousr]|github_pat|gsk|hf|npm|r8|shpat|dop_v1|lin_api|sbp|ntn|dckr_pat|glsa|sq[uap])_(?=\w{0,40}[A-Za-z\d]{16})\w{16,}/g,
	/(?<![\w-])(?:glpat|glrt|xox[abeprs]|xapp|pypi|nvapi|tvly|GOCSPX|AGE-SECRET-KEY)-(?=[\w-]{0,60}[A-Z\d])[\w-]{16,}/g,
	/\b(?:(?:AKIA|ASIA)[A-Z\d]{16}|AKID[A-Za-z\d]{32}|LTAI[A-Za-z\d]{12,20})\b/g,
	/(?<![\w-])(?:AIza[\w-]{30,}|ya29\.[\w.-]{20,}|hv[sb]\.[\w-]{24,}|SG\.[\w-]{16,}\.[\w-]{16,}|(?:bot)?\d{8,10}:AA[\w-]{30,})/g,
];

/** Every shape holds this. */
const TOKEN_SIZED = /[\w.-]{19}|-----BEGIN/;

/** Ids are mostly shorter than this, and encoded data is longer. */
const NAMELESS = /(?<![\w+/.-])[\w+][\w+/.-]{31,127}(?![\w+/.-])={0,2}/g;
/** Random text changes between capitals, small letters and digits more often than this. */
const SHORTEST_MEAN_WORD = 2.9;
/** What comes before or begins a value that is random and public: a checksum, a public key, encoded data or an id. */
const PUBLIC =
	/(?:sha\d+|h1|md5|base64|ssh-\w+|nistp\d+|pub\w*(?:.?key)?|hash|digest|checksum|etag|nonce|cursor|(?:page|next|continuation).?token|id|cert\w*(?:-\w+)*)\W{0,5}$/i;
const PUBLIC_PREFIX = /^(?:sha\d+-|pk_|AAAA|MII|Qm|[a-z]{2,8}_(?!live|test))/;

/** Random text of a key's length is a key, unless it says that it is something else. */
function* namelessKeys(text: string): Generator<Span> {
	for (const { 0: value, index } of text.matchAll(NAMELESS)) {
		const isIdentifier = value.length / wordsOf(value).length >= SHORTEST_MEAN_WORD;
		const isPath = value.split(/[/.]/).some((part) => /^(?:[a-z_-]{3,}|[A-Z][a-z]{3,})$/.test(part));
		if (isPath || !looksLikeToken(value) || isIdentifier || PUBLIC_PREFIX.test(value)) continue;
		// A line of its own in a block is part of a certificate or of encoded data.
		const isInBlock = text[index - 1] === "\n" && text[index + value.length] === "\n" && value.length >= 60;
		if (!isInBlock && !PUBLIC.test(text.slice(Math.max(0, index - 40), index))) yield [index, index + value.length];
	}
}

/** A pattern whose first group is the secret, and a cue in small letters without which it cannot match. */
type Place = [cue: string, pattern: RegExp];

/** The argument of `option`, when `program` is the command that it belongs to. */
function argument(program: string, option: string): Place {
	const command = String.raw`\b${program}[\w-]{0,8} (?:[^\n|;&]{0,200} )?`;
	return [program, new RegExp(String.raw` ${option}(?<=${command}${option})\\?["']?([^\s"'\x60\\]{4,})`, "dg")];
}

const PLACES: Place[] = [
	["://", /:\/\/[^\s:/@]{0,100}:([^\s/]{1,200})@/dg],
	["://", /:\/\/((?=[a-z]{0,40}\d)\w{20,200})(?::[\w-]{0,20})?@/dgi],
	["hooks", /(?:hooks\.slack\.com\/services|discord\.com\/api\/webhooks)\/([\w/-]{20,})/dg],
	["bearer", /\bBearer +((?=[\w.~+/-]{1,40}[\d=A-Z])[\w.~+/=-]{12,})/dg],
	[
		"authorization",
		/authorization[\\"'\]]{0,5}[ \t]*[:=,][ \t]*[\\"']{0,4}(?:basic|bearer|token|bot|api-?key) +([\w.~+/=-]{8,})/dgi,
	],
	["auth", /auth(?:entication|orization)? ?=? ?[([]\\?["'][^\s"']{1,100}["'], ?\\?["']([^\s"'\\]{4,})\\?["'][)\]]/dgi],
	["identified", /\bIDENTIFIED (?:WITH \w{1,40} )?BY \\?["']([^\s"'\\]+)/dgi],
	["securestring", /ConvertTo-SecureString (?:-String )?\\?["']([^\s"'\\]+)/dgi],
	["chpasswd", /\w:([^\s"'\\]{4,100})\\?["']? ?\| ?(?:sudo )?chpasswd/dg],
	["pass:", /-pass\w{0,4} \\?["']?pass:([^\s"'`\\]{4,})/dg],
	["sshpass", /\bsshpass -p ?\\?["']?([^\s"'`\\]{4,})/dg],
	...["密码", "密钥", "令牌", "口令"].map(
		(word): Place => [word, new RegExp(`${word} ?[是为:：=] *["'\`]?([!#-&(-_a-~]{6,})`, "dg")],
	),
	argument("curl", String.raw`(?:-u ?|--user[ =])\\?["']?[^\s:]{0,100}:`),
	// A pair of ports is Docker's option, in a command that names a MySQL container.
	...["mysql", "mariadb"].map((program) => argument(program, String.raw`-p(?![\d.]{1,15}:\d)`)),
	...[
		"docker login",
		"podman login",
		"registry login",
		"az login",
		"oc login",
		"mongosh",
		"mongodump",
		"mongorestore",
	].map((program) => argument(program, "-p ")),
	argument("nuget", "-k "),
	argument("smbclient", String.raw`-U [^\s%]{1,100}%`),
	argument("htpasswd", String.raw`-\w{0,3}b\w{0,3} \S{1,100} \S{1,100} `),
	argument("redis-cli", "-a "),
	argument("ldap", "-w "),
	argument("sqlcmd", "-P "),
];

/** Compiling a pattern costs more than running it on a lesson, so the cues keep most of them out of a first prompt. */
export function* shapedSecrets(text: string): Generator<Span> {
	for (const shape of TOKEN_SIZED.test(text) ? SHAPES : []) {
		for (const { 0: token, index } of text.matchAll(shape)) yield [index, index + token.length];
	}
	yield* namelessKeys(text);
	const lowerCase = text.toLowerCase();
	for (const [, pattern] of PLACES.filter((place) => lowerCase.includes(place[0]))) {
		for (const { 1: value = "", indices } of text.matchAll(pattern)) {
			if (indices?.[1] && !isPlaceholder(value)) yield indices[1];
		}
	}
}
