/** How common programs read their arguments. */

const FOLDER_OPTIONS: Record<string, string> = {
	git: "-C",
	make: "-C --directory",
	npm: "-C --prefix",
	pnpm: "-C --dir",
	yarn: "--cwd",
	bun: "--cwd",
	go: "-C",
	uv: "--directory",
	poetry: "-C --directory",
};

/** The folders that a program's own options take it to, in order. */
export function foldersOf(program: string, args: string[]): string[] {
	const options = Object.hasOwn(FOLDER_OPTIONS, program) ? FOLDER_OPTIONS[program]?.split(" ") : [];
	return args.flatMap((word, at) => {
		const [name = "", value] = word.split(/=(.*)/s);
		return options?.includes(name) ? (value ?? args[at + 1] ?? []) : [];
	});
}
