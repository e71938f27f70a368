/** Finds the checks that an action runs into. */

import { realTarget } from "../base/files.ts";
import type { Check } from "../store/check.ts";
import type { Action } from "./action.ts";
import { CommandPattern } from "./command-pattern.ts";
import { ChangedFile, FilePattern } from "./file-pattern.ts";
import type { Command } from "./shell.ts";

const neededByCheck = new WeakMap<Check, CommandPattern[]>();

function runsNeeded(commands: Command[], check: Check): boolean {
	const needed = neededByCheck.get(check) ?? (check.needs ?? []).map((pattern) => new CommandPattern(pattern));
	neededByCheck.set(check, needed);
	return commands.some((command) => needed.some((pattern) => pattern.matches(command)));
}

/** Whether the action runs one of the commands that the check needs. */
export function satisfies(action: Action, check: Check): boolean {
	return runsNeeded(action.commands, check);
}

interface Rule<T, Pattern> {
	item: T;
	pattern: Pattern;
}

/** The key of the patterns whose program holds a wildcard. */
const ANY_PROGRAM = "*";

export class CheckSet<T extends { check: Check }> {
	private readonly order: Map<T, number>;
	private readonly roots: string[];
	private readonly runRules: Map<string, Array<Rule<T, CommandPattern>>>;
	private readonly editRules: Array<Rule<T, FilePattern>>;

	constructor(items: readonly T[], root: string) {
		this.order = new Map(items.map((item, index) => [item, index]));
		this.roots = [...new Set([root, realTarget(root)])];
		const runRules = items.flatMap((item) =>
			(item.check.run ?? []).map((text) => ({ item, pattern: new CommandPattern(text, item.check.unless) })),
		);
		this.runRules = Map.groupBy(runRules, ({ pattern }) =>
			pattern.program.includes("*") ? ANY_PROGRAM : pattern.program,
		);
		this.editRules = items.flatMap((item) =>
			item.check.edit ? { item, pattern: new FilePattern(item.check.edit, item.check.adds) } : [],
		);
	}

	/**
	 * The items that stop this action, in the order in which they were given. A run check with `needs` does not if a
	 * needed command ran earlier in this action or in `earlier()`. An edit check with `needs` never stops.
	 */
	async stopping(action: Action, earlier: () => Promise<Action[]>): Promise<T[]> {
		const stopping = [...this.lastWrites(action, (check) => !check.needs).keys()];
		let past: Command[] | undefined;
		for (const [item, position] of this.firstCommands(action)) {
			if (item.check.needs) {
				if (runsNeeded(action.commands.slice(0, position), item.check)) continue;
				past ??= (await earlier()).flatMap(({ commands }) => commands);
				if (runsNeeded(past, item.check)) continue;
			}
			stopping.push(item);
		}
		return this.inOrder(stopping);
	}

	/** The edit checks with `needs` that this action triggers and does not itself satisfy afterwards. */
	obliging(action: Action): T[] {
		const triggered = [...this.lastWrites(action, (check) => check.needs !== undefined)];
		const open = triggered.filter(([item, position]) => !runsNeeded(action.commands.slice(position), item.check));
		return this.inOrder(open.map(([item]) => item));
	}

	/** Each run check that matches, with the position of the first command that it matches. */
	private firstCommands(action: Action): Map<T, number> {
		const found = new Map<T, number>();
		action.commands.forEach((command, position) => {
			for (const key of [command.program, ANY_PROGRAM]) {
				for (const { item, pattern } of this.runRules.get(key) ?? []) {
					if (pattern.matches(command) && !found.has(item)) found.set(item, position);
				}
			}
		});
		return found;
	}

	/** Each edit check that matches, with the position of the last write that it matches. */
	private lastWrites(action: Action, isWanted: (check: Check) => boolean): Map<T, number> {
		const found = new Map<T, number>();
		for (const write of action.writes) {
			const file = new ChangedFile(write, this.roots);
			for (const { item, pattern } of this.editRules) {
				if (isWanted(item.check) && pattern.matches(file)) found.set(item, write.position);
			}
		}
		return found;
	}

	private inOrder(items: T[]): T[] {
		return items.sort((a, b) => (this.order.get(a) ?? 0) - (this.order.get(b) ?? 0));
	}
}
