/** Programs that run another command, and where among their arguments that command starts. */

import { eachOf, FOLDER_OPTIONS, lists } from "./programs.ts";

interface Wrapper {
	/** The subcommands that run something, such as `run` for uv. */
	after?: string[];
	/** It also runs any first word but these, its own subcommands, as in `pnpm prisma`. */
	orAnyBut?: string;
	/** The command follows `--`, where there is one. */
	dashes?: boolean;
	/** The options that take the next word as their value. */
	valued?: string;
	/** How many words of its own come before the command, such as timeout's duration. */
	operands?: number;
	/** The options with which it runs nothing, such as `command -v`. */
	idle?: string;
	/** The options whose value is a shell script. */
	script?: string;
}

const NPX: Wrapper = { valued: "-p --package -w --workspace --prefix --registry --cache", script: "-c --call" };
const UVX: Wrapper = {
	valued: `--with -w --with-editable --with-requirements --from -p --python --project --package --extra --group
		--only-group --no-group --env-file --index --index-url --default-index --config-file --cache-dir`,
};
const PACKAGE_COMMANDS = `add audit bin build cache config create deploy env help i import info init install link list ln
	ls node outdated pack patch publish rebuild remove rm run test un uninstall unlink up update upgrade version view why`;
const CONTAINER: Wrapper = {
	after: ["exec", "compose exec", "compose run"],
	valued: "-e --env --env-file -u --user -w --workdir -f --file -p --project-name --profile -v --name",
	operands: 1,
};

const WRAPPERS = new Map<string, Wrapper>(
	Object.entries({
		sudo: {
			valued: "-u --user -g --group -h --host -p --prompt -C -R -T -U -r -t",
			idle: "-l --list -v --validate -e --edit",
		},
		doas: { valued: "-u -C" },
		env: { valued: "-u --unset -P", script: "-S --split-string" },
		...eachOf("cross-env nohup setsid builtin corepack chronic unbuffer", {}),
		...eachOf("timeout gtimeout", { valued: "-s --signal -k --kill-after", operands: 1 }),
		xargs: { valued: "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars" },
		nice: { valued: "-n --adjustment" },
		ionice: { valued: "-c --class -n --classdata" },
		stdbuf: { valued: "-i -o -e" },
		caffeinate: { valued: "-t -w" },
		time: { valued: "-f --format -o --output" },
		watch: { valued: "-n --interval" },
		flock: { valued: "-w --timeout -E", operands: 1, script: "-c --command" },
		"xvfb-run": { valued: "-n -s -f -e -p -w" },
		command: { idle: "-v -V" },
		exec: { valued: "-a" },
		...eachOf("npx pnpx bunx", NPX),
		npm: { ...NPX, after: ["exec", "x"] },
		bun: { ...NPX, after: ["x", "run"], orAnyBut: PACKAGE_COMMANDS },
		pnpm: { after: ["exec", "dlx"], orAnyBut: PACKAGE_COMMANDS, valued: "-F --filter --package" },
		yarn: { after: ["exec", "dlx", "run"], orAnyBut: PACKAGE_COMMANDS, valued: "-p --package" },
		uv: { ...UVX, after: ["run", "tool run"] },
		uvx: UVX,
		poetry: { after: ["run"], valued: "-P --project" },
		...eachOf("pipx pipenv pdm hatch rye pixi volta", { after: ["run"], valued: "--spec --python --node -e" }),
		...eachOf("conda mamba micromamba", { after: ["run"], valued: "-n --name -p --prefix" }),
		...eachOf("bundle composer asdf rbenv pyenv fnm", { after: ["exec"], valued: "--using" }),
		...eachOf("mise dotenvx doppler op infisical devbox", { after: ["exec", "x", "run"], dashes: true }),
		...eachOf("dotenv env-cmd", { after: ["run"], orAnyBut: "get set list", valued: "-e -f -c -v", dashes: true }),
		...eachOf("docker docker-compose podman", CONTAINER),
		// What is left of `yarn workspace web prisma` behind yarn.
		workspace: { operands: 1 },
		git: { after: ["submodule foreach"], valued: "-c" },
		direnv: { after: ["exec"], operands: 1 },
		rtk: { after: ["proxy", "err", "test", "summary"], orAnyBut: "init gain discover config" },
	}),
);

const SHELL = /^(?:ba|z|da|k|a)?sh$/;
const PYTHON = /^(?:python[\d.]*|py)$/;

export const ASSIGNMENT = /^[A-Za-z_]\w*=/;

/** What a wrapper runs: a range of its arguments, a shell script, or the script on its standard input. */
export type Wrapped = { start: number; end?: number } | { script: string } | { stdin: true };

function behindWrapper(wrapper: Wrapper, args: string[], folder?: string): Wrapped[] {
	let subcommands = wrapper.after;
	let operands = wrapper.operands ?? 0;
	for (let index = 0; index < args.length; index++) {
		const word = args[index] ?? "";
		if (word.startsWith("-")) {
			const [name = "", attached] = word.split(/=(.*)/s);
			// In `sudo -Eu root`, the last letter is the one that takes a value.
			const option =
				/^-[a-zA-Z]{2,3}$/.test(name) && !lists(wrapper.valued, name.slice(0, 2)) ? `-${name.at(-1)}` : name;
			if (lists(wrapper.idle, option)) return [];
			if (![wrapper.valued, wrapper.script, folder].some((options) => lists(options, option))) continue;
			const value = attached ?? args[++index] ?? "";
			if (lists(wrapper.script, option)) return subcommands ? [] : [{ script: value }];
		} else if (subcommands) {
			const rest = subcommands.flatMap((name) =>
				`${name} `.startsWith(`${word} `) ? name.slice(word.length + 1) : [],
			);
			if (rest.length > 0) subcommands = rest.includes("") ? undefined : rest;
			else if (wrapper.orAnyBut === undefined || lists(wrapper.orAnyBut, word)) return [];
			else return [{ start: index }];
		} else if (operands > 0) operands--;
		else if (wrapper.dashes && args.includes("--", index)) return [{ start: args.indexOf("--", index) + 1 }];
		else if (!ASSIGNMENT.test(word)) return [{ start: index }];
	}
	return [];
}

function behindShell(args: string[]): Wrapped[] {
	let flags = "";
	for (let index = 0; index < args.length; index++) {
		const word = args[index] ?? "";
		if (/^[-+][a-zA-Z]*[oO]$|^--(?:rcfile|init-file)$/.test(word)) index++;
		if (/^-[a-zA-Z]+$/.test(word)) flags += word;
		// `bash -n` only reads the script.
		if (flags.includes("n")) return [];
		if (/^[-+]/.test(word)) continue;
		if (flags.includes("c")) return [{ script: word }];
		if (!flags.includes("s")) return [{ start: index }];
	}
	return [{ stdin: true }];
}

function behindPython(args: string[]): Wrapped[] {
	for (let index = 0; index < args.length; index++) {
		const word = args[index] ?? "";
		if (/^-[a-zA-Z]*m$/.test(word)) return [{ start: index + 1 }];
		if (word === "-" || /^-[a-zA-Z]*c$/.test(word)) return [];
		if (!word.startsWith("-")) return [{ start: index }];
		if (word === "-W" || word === "-X") index++;
	}
	return [];
}

function behindFind(args: string[]): Wrapped[] {
	const found: Wrapped[] = [];
	let start: number | undefined;
	args.forEach((word, index) => {
		if (start === undefined && /^-(?:exec|ok)(?:dir)?$/.test(word)) start = index + 1;
		if (start === undefined || (word !== ";" && word !== "+")) return;
		found.push({ start, end: index });
		start = undefined;
	});
	return found;
}

/** `ssh` and `kubectl exec` are left out on purpose: what they run does not run on this machine. */
export function wrappedBy(program: string, args: string[]): Wrapped[] {
	const wrapper = WRAPPERS.get(program);
	if (wrapper) return behindWrapper(wrapper, args, FOLDER_OPTIONS.get(program));
	if (program === "eval") return [{ script: args.join(" ") }];
	if (program === "find") return behindFind(args);
	if (SHELL.test(program)) return behindShell(args);
	return PYTHON.test(program) ? behindPython(args) : [];
}
