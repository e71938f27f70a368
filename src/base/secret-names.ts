/** Secrets that stand beside a name. The less the name and the syntax say, the more the value must look like one. */

import type { Span } from "./secret-shapes.ts";
import {
	isOrdinarySetting,
	isPlaceholder,
	looksGenerated,
	looksLikeToken,
	looksMadeUp,
	wordsOf,
} from "./secret-values.ts";
import { matchAt } from "./strings.ts";

/** What a value must look like to be masked, from the least to the most demanding. */
const ANYTHING = 0;
const MADE_UP = 1;
const GENERATED = 2;
type Demand = number;

const NAME =
	/(?:pass|pw|psk|salt|secret|token|credential|key|auth|sig|sess|sid|cookie|bearer)[\w-]{0,40}(?![\w-])(?<=([\w.-]{1,80}))/gi;
/** These are tried on a name's words, joined by spaces. */
const NAMES: [RegExp, Demand][] = [
	[
		/passw(?:or)?d\b|pass ?phrase\b|\b(?:db|smtp|mail|user|admin|root|redis|store|key|require|ssh) ?pass\b|\b(?:pwd|psk)\b|\b(?:bind|root|admin|db) ?pw\b/,
		ANYTHING,
	],
	[/secret\b(?: access)?(?: key)?|\b(?:api|access|private|auth|signing|encryption|master|license) ?key\b/, ANYTHING],
	[/token\b|\bcredentials?\b|\w pass\b/, MADE_UP],
	[/key\b|\b(?:salt|auth|authorization|bearer|sig|signature|cookie|sid)\b|sess(?:ion)? ?id\b|session$/, GENERATED],
];
/** `TOKEN_URL` says something about a secret and holds none. */
const ABOUT_A_SECRET =
	/ (?:file|path|dir|ur[il]|endpoint|name|ids?|arn|ref|type|env|var|header|field|label|prefix|length|ttl|timeout|age|expiry|iterations|backend|engine|source|policy|method|mode|provider|helper|store|encryption|algorithm|encoder|fingerprint|stdin)$/;
const NOT_SECRET =
	/\b(?:public|pub|publishable|host|cache|idempotency|partition|sort|object|gpg|existing|page|next|continuation)(?: \w+)? (?:key|token|secret)\b/;
const VARIABLE = /^[A-Z][A-Z\d_]+$/;

const QUOTE = String.raw`\\{0,7}["'\x60]`;
const sticky = (source: string): RegExp => new RegExp(source, "iy");
/** What may stand between a name and its value, and what that demands of the value. The first that fits counts. */
const LINKS: [RegExp, Demand][] = [
	// A name and a value as two fields, as in Kubernetes and in XML attributes.
	[sticky(String.raw`(?:${QUOTE})?[,\s]+(?:${QUOTE})?(?:parameter)?value(?:${QUOTE})?[ \t]*[:=][ \t]*`), ANYTHING],
	// An assignment, perhaps to an index, a numbered name or a name with a type.
	[
		sticky(String.raw`(?:${QUOTE}\]?| \d)?(?:: ?[\w&]{1,20}(?= =))?[ \t]*(?:=>|[:?]=|=(?!=)|:(?![:=]))[ \t]*`),
		ANYTHING,
	],
	[/>\s*(?=[^<\s][^<\n]{0,500}\s{0,80}<\/)/y, ANYTHING],
	[/(?<=(?:^|\s)--?[\w-]{1,60}) +(?!-|\w{1,20}=\w)/y, ANYTHING],
	// The next argument of a call.
	[sticky(String.raw`(?:${QUOTE}, *|\()(?=${QUOTE})`), MADE_UP],
	// Prose, and files that set a value with a space.
	[/ (?:is|was|to|for|of) [^\n:]{1,60}: +|(?: is:?| was| to)?[ \t]+/y, MADE_UP],
];
/** A quoted value ends at a quote that is escaped as deeply as the first. */
const QUOTED = /[bru]?(\\{0,7}["'`])([^\n]{0,2000}?)(?<!\\)\1/dy;
const BARE = /(?:\\{0,7}["'])?((?:[^\s"'`,;&<\\]|&(?![\w-]{1,40}=|&)|\\(?![\\"'])){1,200})/dy;
const REST_OF_BARE = /[^\s"'`,;&<\\]*/y;
/** Any other layout, such as a table, a block or a property list: little but markup lies between name and value. */
const NEARBY = /(?:[^\w,;.]{1,20}[a-z]{1,8}\b){0,2}[^\w,;.]{1,20}(?<![\w+/.-])([\w+-][\w+/.-]{19,2000}=*)/dy;
/** A lesson that only speaks of a token ends like this, and spares a first prompt the compiling of the other patterns. */
const PLAIN_WORDS_TO_THE_END = /(?:[,;.]? [A-Za-z][a-z]{0,15}){0,40}\.?$/y;
const EXPRESSION = /^[!&*@=]|^[\w.:?$>-]+[(<[{]|^[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)+\W*$/;

function demandOfName(name: string): Demand | undefined {
	const words = wordsOf(name).join(" ");
	const [pattern, demand] = NAMES.find(([candidate]) => candidate.test(words)) ?? [];
	if (!pattern || demand === undefined || NOT_SECRET.test(words)) return undefined;
	const rest = words.split(pattern).at(-1) ?? "";
	if (ABOUT_A_SECRET.test(rest)) return undefined;
	if (VARIABLE.test(name)) return demand === MADE_UP && !rest ? ANYTHING : demand;
	// A name that goes on, as in `token-plan`, may be about something else.
	return rest ? demand + 1 : demand;
}

/** `hashedPassword` and "Enter your password" speak of a secret. */
function speaksOfSecret(value: string): boolean {
	return !/\d/.test(value) && /\b(?:passwords?|secret|token|key)\b/.test(wordsOf(value).join(" "));
}

interface Candidate {
	name: string;
	link: string;
	value: string;
	isQuoted: boolean;
	/** The first few characters after the value. */
	after: string;
}

/** A bare word is a variable in code and a word in prose. It is a secret only where it is laid out like a setting. */
function isSetting({ name, link, value, after }: Candidate): boolean {
	if (VARIABLE.test(name) && link.includes("=")) return true;
	if (/^[,)]/.test(after) || /[_).]|[a-z][A-Z]/.test(value)) return false;
	if (link === "=") return true;
	const isPassword = VARIABLE.test(name) || /pass|pwd/i.test(name);
	return isPassword && (link.trim() === "" || /^ *(?:$|[\n#<"'`\\])/.test(after));
}

function isSecret(candidate: Candidate, demand: Demand): boolean {
	const { name, link, value, isQuoted } = candidate;
	const isShellVariable = VARIABLE.test(name) && link === "=";
	if (value.length < 4 || isPlaceholder(value) || isOrdinarySetting(value)) return false;
	const isExpression = !isQuoted && EXPRESSION.test(value);
	if (looksGenerated(value)) return !(isExpression && /[([]/.test(value) && !isShellVariable);
	if (demand === GENERATED || (isExpression && !(isShellVariable && looksMadeUp(value)))) return false;
	if (looksMadeUp(value)) return true;
	// A label or a message, as in a file of translations.
	if (/^\p{Lu}\P{Lu}* /u.test(value) && !VARIABLE.test(name)) return false;
	if (demand === MADE_UP || (speaksOfSecret(value) && !isShellVariable)) return false;
	return isQuoted || isSetting(candidate);
}

function secretAfter(text: string, name: string, at: number, ofName: Demand): Span | undefined {
	const [pattern, ofLink = ANYTHING] = LINKS.find(([candidate]) => matchAt(candidate, text, at)) ?? [];
	if (!pattern) return undefined;
	const link = text.slice(at, pattern.lastIndex);
	const quoted = matchAt(QUOTED, text, at + link.length);
	const span = quoted?.indices?.[2] ?? matchAt(BARE, text, at + link.length)?.indices?.[1];
	if (!span) return undefined;
	const [start, end] = span;
	const value = text.slice(start, end);
	// A quote that closes the string around the name is followed by code, not by a value.
	if (quoted && /^[\s,;)+]/.test(value)) return undefined;
	// SQL and `#define` set a value with capitals and quotes alone.
	const demand = quoted && VARIABLE.test(name) && link === " " ? ofName : ofName + ofLink;
	const candidate = { name, link, value, isQuoted: quoted !== null, after: text.slice(end, end + 8) };
	if (!isSecret(candidate, Math.min(demand, GENERATED))) return undefined;
	return quoted ? span : [start, end + (matchAt(REST_OF_BARE, text, end)?.[0].length ?? 0)];
}

function tokenNear(text: string, at: number): Span | undefined {
	const match = matchAt(NEARBY, text, at);
	const value = match?.[1] ?? "";
	return looksLikeToken(value) && !isOrdinarySetting(value) ? match?.indices?.[1] : undefined;
}

export function* namedSecrets(text: string): Generator<Span> {
	let done = 0;
	for (const { 0: tail, 1: name = "", index } of text.matchAll(NAME)) {
		const end = index + tail.length;
		if (index < done || (!name.startsWith("-") && matchAt(PLAIN_WORDS_TO_THE_END, text, end))) continue;
		// `session=` is a cookie, and `session: ` is a line of our own headers.
		if (name === "session" && text.startsWith(": ", end)) continue;
		const demand = demandOfName(name);
		if (demand === undefined) continue;
		const span = secretAfter(text, name, end, demand) ?? tokenNear(text, end);
		if (!span) continue;
		done = span[1];
		yield span;
	}
}
