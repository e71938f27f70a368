/** Git's remotes, and the one name that all spellings of a remote's URL share. */

export interface Remote {
	/** Such as `origin`. */
	label: string;
	/** As git's config has it. */
	url: string;
}

/** On these hosts a name is the same for everyone, whatever alias or shorthand leads there. */
export const PUBLIC_HOST = /^(?:github\.com|gitlab\.com|bitbucket\.org|dev\.azure\.com|codeberg\.org|git\.sr\.ht)\//;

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
export function hostAndPath(url: string): string {
	const withScheme = url.includes("://") ? url : `ssh://${url.replace(/^([^/:]+):\/?/, "$1/")}`;
	return withScheme
		.replace(/^[\w+]+:\/\/(?:[^/]*@)?/, "")
		.replace(/^([^/:]+):\d+\//, "$1/")
		.replace(/(?:\.git)?\/*(?:\?.*)?$/, "")
		.toLowerCase();
}

export function remoteName(url: string): string {
	return RESPELLINGS.reduce((name, [from, to]) => name.replace(from, to), hostAndPath(url));
}

/** The last part of a project's name, which a fork and a clone usually keep. */
export function shortName(name: string): string {
	return name.replace(/^.*[/\\]|\.git$/g, "").toLowerCase();
}

export function parseRemotes(config: string): Remote[] {
	const sections = config.matchAll(/^\s*\[remote "([^"]+)"\][^[]*?^\s*url\s*=\s*"?([^\r\n"]+)/gm);
	return Array.from(sections, ([, label = "", url = ""]) => ({ label, url: url.trim() }));
}
