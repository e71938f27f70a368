/** What a call has done, as far as its outcome shows: the commands that succeeded, the changes, and the lines read. */

import { toolPath, withoutLinks } from "../base/paths.ts";
import { failuresIn } from "../transcript/errors.ts";
import type { Call } from "../transcript/turns.ts";
import { type Action, actionOf } from "./action.ts";
import type { Deed } from "./conditions.ts";
import type { ShellCommand } from "./shell.ts";

export interface CallOutcome {
	failed: boolean;
	output: string;
}

/** Lines of a file that the model has seen. `next` is the first that it has not. */
export interface LinesSeen {
	path: string;
	from: number;
	next: number;
}

/** How Pi ends the output of `read` or `bash` when there is more. */
const CUT_SHORT = /\[(?:Showing |\d+ more lines|Line \d+ is )[^\n]*\]\s*$/;

/** Other extensions' shells tell of a failure, or of a command that still runs, in their output alone. */
const BAD_STATUS = /\bexit(?:ed with)?[ _]?(?:code|status)\W{1,3}[1-9]|^Process running\b/im;

/** The action's changes, and the commands that `counts` accepts, in the order in which they happen. */
export function inOrder({ commands, writes }: Action, counts: (command: ShellCommand, at: number) => boolean): Deed[] {
	const changes = Map.groupBy(writes, ({ position }) => position);
	const rest = commands.flatMap((command, at) => [
		...(counts(command, at) ? [command] : []),
		...(changes.get(at + 1) ?? []),
	]);
	return [...(changes.get(0) ?? []), ...rest];
}

export class PastCall {
	readonly id: string;
	readonly call: Call;
	/** Absent while it runs. Its changes count from the start, and its commands once they have succeeded. */
	outcome?: CallOutcome;
	readonly #cwd: string;
	#action?: Action;
	#deeds?: Deed[];

	constructor(id: string, call: Call, cwd: string, action?: Action) {
		this.id = id;
		this.call = call;
		this.#cwd = cwd;
		this.#action = action;
	}

	/** Parsed on first use, because most checks never ask what came before. */
	get action(): Action {
		this.#action ??= actionOf(this.call, this.#cwd, { hasRun: true });
		return this.#action;
	}

	/** Every condition reads them, so they are worked out once the call has ended. */
	deeds(): Deed[] {
		if (!this.outcome) return this.action.writes;
		this.#deeds ??= this.#deedsGiven(this.outcome);
		return this.#deeds;
	}

	/** In `make test | tail` the exit status is not that of the tests, so there the output has to show no failure. */
	#deedsGiven(outcome: CallOutcome): Deed[] {
		const { action } = this;
		const { commands } = action;
		if (outcome.failed || (this.call.name !== "bash" && commands.length > 0 && BAD_STATUS.test(outcome.output))) {
			if (commands.length === 0) return [];
			// Of several commands in a chain, any may be the one that failed.
			const suspects = commands.filter(({ isProven, program }) => isProven && program !== "cd");
			const isCertain = suspects.filter(({ wrappedAt }) => wrappedAt === undefined).length === 1;
			return [...action.writes, ...(isCertain ? suspects : []).map((command): Deed => ({ ...command, failed: true }))];
		}
		const looksFine = commands.some(({ isProven }) => !isProven) && !failuresIn(outcome.output);
		const followsSuccess = (at: number): boolean =>
			commands.findLast(({ wrappedAt }, before) => before < at && wrappedAt === undefined)?.isProven ?? false;
		return inOrder(
			action,
			(command, at) =>
				command.isProven || (looksFine && !command.isExcused && (command.surelyRuns || followsSuccess(at))),
		);
	}

	/** By `read`, by a plain `cat`, or by writing the whole file. The model does not see a call inside a script. */
	readings(): LinesSeen[] {
		const { call, outcome } = this;
		if (!outcome || outcome.failed || this.id.includes("/")) return [];
		const cut = CUT_SHORT.exec(outcome.output.slice(-500))?.[0];
		const whole = (path: string, cwd: string): LinesSeen => ({
			path: withoutLinks(toolPath(path, cwd)),
			from: 1,
			next: Infinity,
		});
		const { path, offset } = call.input;
		if (typeof path === "string" && (call.name === "read" || call.name === "write")) {
			const next = cut ? Number(/offset=(\d+)/.exec(cut)?.[1] ?? 0) : Infinity;
			return [{ ...whole(path, this.#cwd), from: Number(offset) || 1, next }];
		}
		if (cut || this.action.writes.length > 0) return [];
		return this.action.commands.flatMap(({ program, args, cwd, isProven }) =>
			program === "cat" && isProven && cwd ? args.map((name) => whole(name, cwd)) : [],
		);
	}
}
