import { resolve } from "node:path";

/** Scripts run in the package's folder. scripts/run says in RUN_CWD where the user was, and npm in INIT_CWD. */
export function userPath(path) {
	return resolve(process.env.RUN_CWD ?? process.env.INIT_CWD ?? ".", path);
}

/** Ends with the message alone if `main` fails. `dispose` also runs on Ctrl-C, so no throwaway home is left. */
export async function runCommand(main, dispose) {
	process.once("SIGINT", () => dispose().then(() => process.exit(130)));
	try {
		await main();
	} catch (error) {
		console.error(error.message);
		process.exitCode = 1;
	}
	await dispose();
	process.stdout.write("", () => process.exit());
}
