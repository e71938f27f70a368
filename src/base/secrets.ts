/** Masks secrets by their shape, by the name they are assigned to, and by their value in the environment. */

import { namedSecrets } from "./secret-names.ts";
import { shapedSecrets } from "./secret-shapes.ts";
import { printable } from "./strings.ts";

const MASK = "[secret]";
const SECRET_VARIABLE =
	/(?:secret|token|passw(?:or)?d|passphrase|[_-]pass|[_-]pwd|credentials?|(?:api|access|private|secret|account|auth|signing|encryption|master|license)[_-]?key)(?:_|$)|_KEY$|_PAT$/i;

/** Tool output is often escaped for JSON. Its `\n` and `\t` become white space of the same length, so places still agree. */
function withEscapesAsSpace(text: string): string {
	return text.replace(/\\{1,4}[nrt]/g, (escaped) => (escaped.endsWith("t") ? " " : "\n").repeat(escaped.length));
}

function maskOnce(text: string): string {
	const plain = withEscapesAsSpace(text);
	const spans = [...shapedSecrets(plain), ...namedSecrets(plain)].sort(([a], [b]) => a - b);
	let result = "";
	let done = 0;
	for (const [start, end] of spans) {
		if (start >= done) result += text.slice(done, start) + MASK;
		done = Math.max(done, end);
	}
	return result + text.slice(done);
}

/** Masking a long secret can bring a second one near enough to its name, and stored text must not change when masked again. */
function maskAll(text: string): string {
	const result = maskOnce(text);
	return result === text ? text : maskAll(result);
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
		let result = printable(text);
		for (const value of values) result = result.replaceAll(value, MASK);
		return maskAll(result);
	};
}

/** Text that may go to a terminal, a file or a model: without secrets and without control characters. */
export function safeText(text: string): string {
	return createMask()(text);
}

/** A copy of plain data in which each text is masked by itself, so that the words that we put around it never are. */
export function masked<T>(data: T, mask: Mask = createMask()): T {
	return JSON.parse(JSON.stringify(data), (_key, value) => (typeof value === "string" ? mask(value) : value));
}
