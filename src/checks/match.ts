/** Whether a command or a change is one that a check speaks of. What came before it is the evaluator's matter. */

import { join } from "node:path";
import { realTarget } from "../base/files.ts";
import { cached } from "../base/objects.ts";
import { pathWithin, withoutLinks } from "../base/paths.ts";
import { findRepository } from "../base/project.ts";
import { type Check, type Condition, conditionsOf } from "../store/check.ts";
import type { Write } from "./action.ts";
import { commandPattern } from "./command-pattern.ts";
import { ChangedFile, filePattern } from "./file-pattern.ts";
import type { ShellCommand } from "./shell.ts";

/** A check with the little that is needed to apply it. It need not come from the store. */
export interface CheckRule {
	check: Check;
	/** The folder that its paths start from, and that a command has to act in. */
	root: string;
	/** Its commands count in any folder. */
	everywhere?: boolean;
}

/** A rule's folder, and the same folder in the other worktrees of its repository. */
export class RuleFolder {
	readonly #roots: string[];
	readonly #repository: ReturnType<typeof findRepository>;
	readonly #files = new WeakMap<Write, ChangedFile>();

	constructor(root: string) {
		this.#roots = [...new Set([realTarget(root), root])];
		this.#repository = findRepository(realTarget(root));
	}

	/** The root as seen from `path`, the nearest first. */
	rootsAt(path: string): string[] {
		const [own, other] = [this.#repository, this.#repository && findRepository(withoutLinks(path))];
		if (!own || other?.gitFolder !== own.gitFolder || other.root === own.root) return this.#roots;
		return [join(other.root, pathWithin(own.root, this.#roots[0] ?? "") ?? ""), ...this.#roots];
	}

	/** A command whose folder only running would tell is taken to act here. */
	has({ cwd }: ShellCommand): boolean {
		return cwd === undefined || this.rootsAt(cwd).some((root) => pathWithin(root, withoutLinks(cwd)) !== undefined);
	}

	fileOf(write: Write): ChangedFile {
		return cached(this.#files, write, () => new ChangedFile(write, this.rootsAt(write.path)));
	}
}

export type Test = (deed: ShellCommand | Write) => boolean;

export class Matcher {
	readonly place: RuleFolder;
	readonly conditions: Condition[];
	readonly matches: Test;
	readonly #everywhere: boolean;

	constructor({ check, everywhere = false }: CheckRule, place: RuleFolder) {
		this.place = place;
		this.#everywhere = everywhere;
		this.conditions = conditionsOf(check);
		this.matches = check.run ? this.runs(check.run, check.unless) : this.changes(check.edit, check.adds);
	}

	runs(commands: string[], unless?: string[]): Test {
		const patterns = commands.map((command) => commandPattern(command, unless));
		return (deed) =>
			"program" in deed && patterns.some((matches) => matches(deed)) && (this.#everywhere || this.place.has(deed));
	}

	changes(globs: string[], adds?: string[]): Test {
		const matches = filePattern(globs, adds);
		return (deed) => "path" in deed && matches(this.place.fileOf(deed));
	}
}
