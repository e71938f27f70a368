/** The address of the repository, which may hold a token. */

import { resolvePath } from "../base/paths.ts";
import { safeText } from "../base/secrets.ts";

/** `https://host/x`, `me@host:x` or `helper::x`, but not `C:\x`. */
const NOT_A_PATH = /^[^/\\:]{2,}:/;
const CREDENTIALS = /(?<=:\/\/)\S*@/g;
const QUERY = /(?<=:\/\/[^\s?]*)\?[^\s']*/g;

export function parseUrl(typed: string, cwd: string): string {
	const url = typed.replace(/^(["'])(.*)\1$/s, "$2");
	if (!url || url.startsWith("-") || /\p{Cc}/u.test(url) || (NOT_A_PATH.test(url) && /\s/.test(url))) {
		throw new Error("That is not a git URL. Give one such as git@github.com:you/lessons.git, or a repository's path.");
	}
	return NOT_A_PATH.test(url) ? url : resolvePath(url, { root: cwd });
}

/** Takes the credentials of `url` out of a text, also where git quotes them on their own. */
export function withoutCredentials(text: string, url: string): string {
	const parts = url.match(CREDENTIALS)?.[0].slice(0, -1).split(":") ?? [];
	// A short part is a user's name such as "git", which is no secret and occurs in ordinary words.
	const secrets = parts.filter((part) => part.length >= 8);
	return secrets.reduce((rest, secret) => rest.replaceAll(secret, "[secret]"), shownUrl(text));
}

export function shownUrl(url: string): string {
	return safeText(url.replace(CREDENTIALS, "").replace(QUERY, ""));
}
