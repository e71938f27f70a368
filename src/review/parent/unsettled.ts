/** Notes which sessions have turns that no job holds yet, so that a Pi that is killed loses no correction. */

import { unlinkSync } from "node:fs";
import { join } from "node:path";
import { tolerate } from "../../base/errors.ts";
import { listFolder, readJson, replaceFile } from "../../base/files.ts";
import { hash } from "../../base/strings.ts";
import type { Store } from "../../store/store.ts";
import type { Step } from "../../transcript/turns.ts";

export interface UnsettledRun {
	pid: number;
	session: string;
	project: string;
	sessionFile: string;
	cwd: string;
	/** What the user typed. Pi writes a new session's file only after the first answer, so it may be nowhere else. */
	steps: Step[];
}

export class UnsettledRuns {
	readonly #folder: string;

	constructor(store: Store) {
		this.#folder = store.statePath("unsettled");
	}

	#path(session: string): string {
		return join(this.#folder, `${hash(session)}.json`);
	}

	note(run: UnsettledRun): void {
		replaceFile(this.#path(run.session), JSON.stringify(run));
	}

	/** Gives false if there was no note, as when another Pi has just taken it. */
	remove(session: string): boolean {
		return (
			tolerate(["ENOENT", "ENOTDIR"], () => {
				unlinkSync(this.#path(session));
				return true;
			}) ?? false
		);
	}

	list(): UnsettledRun[] {
		const names = listFolder(this.#folder).filter((name) => name.endsWith(".json"));
		return names.flatMap((name) => readJson<UnsettledRun>(join(this.#folder, name)) ?? []);
	}
}
