/** Programs that run another command, and where among their arguments that command starts. */

interface Wrapper {
	/** The subcommands that run something, such as `run` for uv. */
	after?: string[];
	/** The options that take the next word as their value. */
	valued?: string;
	/** How many words of its own come before the command, such as timeout's duration. */
	operands?: number;
	/** The options with which it runs nothing, such as `command -v`. */
	idle?: string;
	/** The options whose value is a shell script. */
	script?: string;
	/** The options whose value is the folder that the command runs in. */
	folder?: string;
}

const NPX: Wrapper = { valued: "-p --package -w --workspace --prefix --registry --cache", script: "-c --call" };
const UVX: Wrapper = {
	valued: `--with -w --with-editable --with-requirements --from -p --python --project --package --extra --group
		--only-group --no-group --env-file --index --index-url --default-index --config-file --cache-dir`,
	folder: "--directory",
};
const CONDA: Wrapper = { after: ["run"], valued: "-n --name -p --prefix", folder: "--cwd" };
const RUN: Wrapper = { after: ["run"] };
const EXEC: Wrapper = { after: ["exec"] };

const WRAPPERS = new Map<string, Wrapper>(
	Object.entries({
		sudo: {
			valued: "-u --user -g --group -h --host -p --prompt -C -R -T -U -r -t",
			idle: "-l --list -v --validate -e --edit",
			folder: "-D --chdir",
		},
		doas: { valued: "-u -C" },
		env: { valued: "-u --unset -P", script: "-S --split-string", folder: "-C --chdir" },
		"cross-env": {},
		timeout: { valued: "-s --signal -k --kill-after", operands: 1 },
		gtimeout: { valued: "-s --signal -k --kill-after", operands: 1 },
		xargs: { valued: "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars" },
		nice: { valued: "-n --adjustment" },
		ionice: { valued: "-c --class -n --classdata" },
		stdbuf: { valued: "-i -o -e" },
		nohup: {},
		setsid: {},
		caffeinate: { valued: "-t -w" },
		time: { valued: "-f --format -o --output" },
		watch: { valued: "-n --interval" },
		flock: { valued: "-w --timeout -E", operands: 1, script: "-c --command" },
		"xvfb-run": { valued: "-n -s -f -e -p -w" },
		command: { idle: "-v -V" },
		builtin: {},
		exec: { valued: "-a" },
		corepack: {},
		npx: NPX,
		pnpx: NPX,
		bunx: NPX,
		npm: { ...NPX, after: ["exec", "x"] },
		bun: { ...NPX, after: ["x"] },
		pnpm: { after: ["exec", "dlx"], valued: "-F --filter --package", folder: "-C --dir" },
		yarn: { after: ["exec", "dlx"], valued: "-p --package", folder: "--cwd" },
		uv: { ...UVX, after: ["run", "tool run"] },
		uvx: UVX,
		poetry: { ...RUN, valued: "-P --project", folder: "-C --directory" },
		pipx: { ...RUN, valued: "--spec --python" },
		pipenv: RUN,
		pdm: RUN,
		hatch: RUN,
		conda: CONDA,
		mamba: CONDA,
		micromamba: CONDA,
		bundle: EXEC,
		composer: EXEC,
		direnv: { ...EXEC, operands: 1 },
	}),
);

const SHELL = /^(?:ba|z|da|k|a)?sh$/;
const PYTHON = /^(?:python[\d.]*|py)$/;

export const ASSIGNMENT = /^[A-Za-z_]\w*=/;

/** What a wrapper runs: a range of its arguments, a shell script, or the script on its standard input. */
export type Wrapped = { folder?: string } & ({ start: number; end?: number } | { script: string } | { stdin: true });

function lists(options: string | undefined, option: string): boolean {
	return options?.split(/\s+/).includes(option) ?? false;
}

function behindWrapper(wrapper: Wrapper, args: string[]): Wrapped[] {
	let subcommands = wrapper.after;
	let operands = wrapper.operands ?? 0;
	let folder: string | undefined;
	for (let index = 0; index < args.length; index++) {
		const word = args[index] ?? "";
		if (word.startsWith("-")) {
			const [name = "", attached] = word.split(/=(.*)/s);
			// In `sudo -Eu root`, the last letter is the one that takes a value.
			const option =
				/^-[a-zA-Z]{2,3}$/.test(name) && !lists(wrapper.valued, name.slice(0, 2)) ? `-${name.at(-1)}` : name;
			if (lists(wrapper.idle, option)) return [];
			if (![wrapper.valued, wrapper.script, wrapper.folder].some((options) => lists(options, option))) continue;
			const value = attached ?? args[++index] ?? "";
			if (lists(wrapper.script, option)) return subcommands ? [] : [{ script: value, folder }];
			if (lists(wrapper.folder, option)) folder = value;
		} else if (subcommands) {
			const found = subcommands.find((name) => name === word || name === `${word} ${args[index + 1]}`);
			if (!found) return [];
			if (found !== word) index++;
			subcommands = undefined;
		} else if (operands > 0) operands--;
		else if (!ASSIGNMENT.test(word)) return [{ start: index, folder }];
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

/** `ssh` and `docker exec` are left out on purpose: what they run does not run here. */
export function wrappedBy(program: string, args: string[]): Wrapped[] {
	const wrapper = WRAPPERS.get(program);
	if (wrapper) return behindWrapper(wrapper, args);
	if (program === "eval") return [{ script: args.join(" ") }];
	if (program === "find") return behindFind(args);
	if (SHELL.test(program)) return behindShell(args);
	return PYTHON.test(program) ? behindPython(args) : [];
}
