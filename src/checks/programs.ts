/** How common programs read their arguments. The tables hold words with spaces between them. */

/** Takes programs' names, and the words that hold for each of them. */
function table(rows: Record<string, string>): Map<string, string> {
	return new Map(Object.entries(rows).flatMap(([names, words]) => names.split(", ").map((name) => [name, words])));
}

/** The options whose value is the folder that a program acts in. */
export const FOLDER_OPTIONS: Map<string, string> = table({
	"git, go": "-C",
	"make, poetry": "-C --directory",
	npm: "-C --prefix",
	pnpm: "-C --dir",
	"yarn, bun, conda, mamba, micromamba": "--cwd",
	"uv, uvx": "--directory",
	env: "-C --chdir",
	sudo: "-D --chdir",
});

/**
 * The programs that have subcommands, each with its global options that take a value, and the subcommands that another
 * one follows, as `run` in `npm run lint`. With `*`, the first always is. make is absent: any word may be a target.
 */
const WITH_SUBCOMMANDS = table({
	git: "-c --git-dir --work-tree subtree lfs",
	npm: "-w --workspace --tag run run-script exec x",
	"pnpm, bun": "-F --filter run exec dlx x recursive turbo nx",
	yarn: "run exec dlx global workspace workspaces foreach turbo nx",
	"go, uv, poetry": "mod work tool pip python run self env",
	"kubectl, terraform": "-n --namespace --context rollout config state workspace",
	"docker, docker-compose, podman":
		"--context -f --file -p --project-name --profile compose container image system volume network builder buildx",
	"gh, glab, prisma": "-R --repo --schema *",
	"cargo, pip, pip3, deno, helm, brew, apt, apt-get, systemctl": "",
});

/** Any word in the place of these programs' subcommand may be a script's name. */
export const RUNS_SCRIPTS = "npm pnpm yarn bun";

/** In other programs only these are held to their place, so that `git main` and `kubectl prod` match anywhere. */
export const SUBCOMMANDS = `add am apply bench bisect blame branch build check checkout cherry-pick clean clippy clone
	commit compose config create db delete deploy describe destroy dev diff disable doc down edit enable exec fetch fmt
	generate get grep help import init install issue kill lint list log logs merge migrate mod mv patch pip plan pr
	prune publish pull push rebase release remote remove repo reset restart restore revert rm rmi run scale search
	show start stash status stop submodule switch sync system tag test tidy uninstall up update upgrade vet volume
	worktree`.split(/\s+/);

/** Words that mean the same, for a program or for one of its subcommands. */
const SYNONYMS = table({
	"npm, pnpm, bun": "install=i run=run-script uninstall=remove=rm test=t --global=-g --save-dev=--dev=-D",
	git: "--force=-f",
	"git commit": "--no-verify=-n --all=-a --message=-m --signoff=-s",
	"git add": "--all=-A --update=-u --patch=-p",
	"git push, git branch": "--delete=-d --dry-run=-n",
	"git rebase": "--interactive=-i",
	rm: "--recursive=-r=-R --force=-f",
	kubectl: "--namespace=-n --filename=-f --all-namespaces=-A",
	"docker, docker-compose": "--detach=-d --volumes=-v",
	"jest, vitest": "--updateSnapshot=--update=-u",
});

/**
 * The programs for which `-rf` is known to mean `-r -f`. After the colon stand the letters that take a value and so end
 * a bundle. Elsewhere such a word stays whole, as `find -name` and `go test -race` need.
 */
const BUNDLING = `rm: cp:tS mv:tS ln:tS ls:ITw mkdir:m chmod:rwx chown: git:mFCSGLXb grep:efmABCdD rg:efgmrtjABCEMT
	sed:efi tar:fCTX curl:dHXouFAbceEKmTwx rsync:efBT docker:epuwlm npm:wC pnpm:FC pip:rceift pip3:rceift
	pytest:kmpcnorW apt:oct apt-get:oct`.split(/\s+/);

export function eachOf<T>(names: string, value: T): Record<string, T> {
	return Object.fromEntries(names.split(" ").map((name) => [name, value]));
}

export function lists(words: string | undefined, word: string): boolean {
	return words?.split(/\s+/).includes(word) ?? false;
}

export function unbundled(word: string, program: string): string[] {
	const letters = /^-([a-zA-Z]{2,})$/.exec(word)?.[1];
	const valued = letters && BUNDLING.find((entry) => entry.startsWith(`${program}:`))?.slice(program.length + 1);
	if (valued === undefined || !letters) return [word];
	const last = [...letters].findIndex((letter) => valued.includes(letter));
	const flags = [...letters.slice(0, last === -1 ? undefined : last + 1)].map((letter) => `-${letter}`);
	return flags.length < letters.length ? [...flags, word] : flags;
}

export function synonymsOf(program: string, subcommand = ""): string[][] {
	return [program, `${program} ${subcommand}`]
		.flatMap((key) => SYNONYMS.get(key)?.split(" ") ?? [])
		.map((words) => words.split("="));
}

/** The words in a subcommand's place, past the global options: `run` and `lint` for `npm -w web run lint test/`. */
export function subcommandsOf(program: string, args: string[]): string[] {
	const known = WITH_SUBCOMMANDS.get(program);
	const found: string[] = [];
	for (const [at, word] of known === undefined ? [] : args.entries()) {
		const previous = args[at - 1] ?? "";
		const isValue = previous.startsWith("-") && lists(`${known} ${FOLDER_OPTIONS.get(program)}`, previous);
		if (/^[-+$]/.test(word) || isValue || `${program} ${previous}` === "yarn workspace") continue;
		found.push(word);
		// After an option that we do not know, this may be its value, and the subcommand still to come.
		const mayBeValue = /^-[^=]+$/.test(previous) && !SUBCOMMANDS.includes(word);
		if (!mayBeValue && !lists(known, word) && !(found.length === 1 && lists(known, "*"))) break;
	}
	return found;
}

/** The folders that a program's own options take it to, in order. */
export function foldersOf(program: string, args: string[]): string[] {
	const options = FOLDER_OPTIONS.get(program);
	// After git's subcommand, `-C` means something else.
	const own = program === "git" ? args.slice(0, args.indexOf(subcommandsOf(program, args)[0] ?? "")) : args;
	return own.flatMap((word, at) => {
		const [name = "", value] = word.split(/=(.*)/s);
		return lists(options, name) ? (value ?? args[at + 1] ?? []) : [];
	});
}
