/** Real git repositories in a sandbox. Their remotes are only names, and are never contacted. */

import { mkdirSync } from "node:fs";
import { join } from "node:path";

/** Makes a repository in the sandbox's home. Its `git` runs there. */
export function repository(box, name, remotes = {}) {
	const cwd = join(box.home, name);
	const git = (...args) => box.git("-C", cwd, ...args);
	mkdirSync(cwd, { recursive: true });
	git("init", "--initial-branch=main");
	git("commit", "--allow-empty", "-m", "First");
	for (const [label, url] of Object.entries(remotes)) git("remote", "add", label, url);
	return { cwd, git };
}

/** All that the model is sent with the first prompt of a new session. */
export async function firstRequest(box, { cwd }, prompt = "hello") {
	const before = box.model.prompts.length;
	const { stderr } = await box.ask(prompt, { cwd, args: ["--no-session"] });
	const { system, text } = box.model.prompts[before];
	return { sent: `${system}\n${text}`, stderr };
}
