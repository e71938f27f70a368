/** Git's remotes, and the one name that all spellings of a remote's URL share. */

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { BAD_PATH, describe, tolerate } from "./errors.ts";
import { fileVersion } from "./files.ts";
import { ask, askGit } from "./git.ts";
import { expandHome } from "./paths.ts";
import { hash } from "./strings.ts";
import { localDay } from "./time.ts";

export interface GitRemote {
	/** Such as `origin`. */
	label: string;
	/** Every name that it goes by, with the best first. The URL is not kept, as it may hold a password. */
	names: string[];
}

/** What git said about a repository. It holds until one of `files` changes. */
export interface GitAnswer {
	remotes: GitRemote[];
	files: string[];
	version: string;
	/** When git last answered. Empty if it failed. */
	day: string;
}

/** They are watched even while they do not exist. */
const USER_SETTINGS = [".gitconfig", ".config/git/config", ".ssh/config"];
/** The host of `git@host:path` or `ssh://git@host/path`. It cannot begin with a dash, so it is never taken for an option. */
const SSH_HOST = /^((?:git\+)?ssh:\/\/(?:[^/@]+@)?|(?![\w+]+:\/\/)(?:[^/@:]+@)?(?=[^/]+:))(\w[\w.-]+)/;
/** On these hosts a name is the same for everyone, whatever alias or shorthand leads there. */
const PUBLIC_HOST = /^(?:github\.com|gitlab\.com|bitbucket\.org|dev\.azure\.com|codeberg\.org|git\.sr\.ht)\//;

/** Hosts that have several addresses for one repository. The rules apply in turn, and change no name twice. */
const RESPELLINGS: [from: RegExp, to: string][] = [
	[/^(?:ssh|altssh|www)\.(github\.com|gitlab\.com|bitbucket\.org)\//, "$1/"],
	[/^(?:ssh\.dev\.azure|vs-ssh\.visualstudio)\.com\/v3\/([^/]+\/[^/]+)\//, "dev.azure.com/$1/_git/"],
	[/^([^./]+)\.visualstudio\.com\/(?:defaultcollection\/)?/, "dev.azure.com/$1/"],
	// Azure leaves out a project that is named like its repository.
	[/^(dev\.azure\.com\/[^/]+)\/_git\/([^/]+)$/, "$1/$2/_git/$2"],
	// A Bitbucket server has `/scm` in its https form alone. On GitLab that would be the name of a group.
	[/^(?!gitlab\.)([^/]+)(?:\/bitbucket|\/stash)?\/scm(\/[^/]+\/[^/]+)$/, "$1$2"],
];

/** `git@Host.com:me/app.git` and `https://me:token@host.com/me/app/` are both `host.com/me/app`. */
function hostAndPath(url: string): string {
	const withScheme = url.includes("://") ? url : `ssh://${url.replace(/^([^/:]+):\/?/, "$1/")}`;
	return withScheme
		.replace(/^[\w+]+:\/\/(?:[^/]*@)?/, "")
		.replace(/^([^/:]+):\d+\//, "$1/")
		.replace(/(?:\.git)?\/*(?:\?.*)?$/, "")
		.toLowerCase();
}

/** Converts a URL, a path or a typed name to the spelling that `Project.names` uses. */
export function normaliseProjectName(text: string): string {
	const path = expandHome(text);
	if (isAbsolute(path)) return resolve(path);
	return RESPELLINGS.reduce((name, [from, to]) => name.replace(from, to), hostAndPath(text));
}

/** The last part of a project's name, which a fork and a clone usually keep. */
export function shortName(name: string): string {
	return name.replace(/^.*[/\\]|\.git$/g, "").toLowerCase();
}

function withRealHost(url: string): string {
	const host = SSH_HOST.exec(url)?.[2];
	const config = join(homedir(), ".ssh", "config");
	if (!host || !existsSync(config)) return url;
	// ssh looks up no name in DNS behind a proxy, which `-G` never starts. `Match exec` runs through the shell.
	const offline = ["-o", "CanonicalizeHostname=no", "-o", "ProxyCommand=false"];
	const settings = ask("ssh", ["-G", "-F", config, ...offline, host], { ...process.env, SHELL: "/usr/bin/false" });
	const real = /^hostname (\S+)/m.exec(settings)?.[1] ?? host;
	return url.replace(SSH_HOST, (_, lead: string) => lead + real);
}

function namesOf(url: string, gitFolder: string, warn: (message: string) => void): string[] {
	const written = normaliseProjectName(url.startsWith(".") ? resolve(gitFolder, "..", url) : url);
	if (isAbsolute(written)) return [written];
	let target = askGit(gitFolder, "ls-remote", "--get-url", "--", url);
	try {
		target = withRealHost(target);
	} catch (error) {
		warn(
			`Could not tell if ${written} is an alias (${describe(error)}). If lessons are missing, see /hindsight project.`,
		);
	}
	const real = normaliseProjectName(target);
	// A real host that is sent to a mirror or a gateway keeps its name, which its other clones have too.
	const isAlias = PUBLIC_HOST.test(real) || !/^[^/]+\.[a-z]{2,}\//.test(written);
	return [...new Set([isAlias ? real : written, written, real, hostAndPath(url)])];
}

export function versionOf(files: string[]): string {
	return hash(files.map((file) => tolerate(BAD_PATH, () => fileVersion(file))).join(" "));
}

/** If git fails, that is a warning, and the remotes stay the `former` ones. */
export function askForRemotes(gitFolder: string, former: GitRemote[], warn: (message: string) => void): GitAnswer {
	const files = [join(gitFolder, "config"), ...USER_SETTINGS.map((file) => join(homedir(), file))];
	try {
		const config = askGit(gitFolder, "config", "--list", "--show-origin", "--null");
		const urls = [...config.matchAll(/\0remote\.(.+)\.url\n([^\0]+)/g)];
		// Of a remote's several URLs, git fetches from the first.
		const remotes = urls
			.filter(([, label], at) => urls.findIndex((other) => other[1] === label) === at)
			.map(([, label = "", url = ""]) => ({ label, names: namesOf(url, gitFolder, warn) }));
		const read = [...new Set([...files, ...(config.match(/(?<=(?:^|\0)file:)[^\0]+/g) ?? [])])];
		return { remotes, files: read, version: versionOf(read), day: localDay() };
	} catch (error) {
		warn(
			`Could not read the remotes of ${gitFolder} (${describe(error)}), so lessons may be missing. Make \`git remote\` work there.`,
		);
		return { remotes: former, files, version: versionOf(files), day: "" };
	}
}
