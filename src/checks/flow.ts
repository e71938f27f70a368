/** What a call's exit status says about each part of its script. */

import type { AndOr, Statement, SyntaxNode } from "unbash";

export interface Flow {
	/** Why the call would fail if this part did: its status is the call's, or `set -e` would stop the script. */
	proof?: "status" | "errexit";
	/** It starts whatever the earlier commands return. */
	surelyRuns: boolean;
	/** A later `||` hides its failure on purpose. */
	isExcused?: boolean;
}

export const UNSURE: Flow = { surelyRuns: false };

/** These prepare for a command and are taken to succeed, so that `cd app && x` surely runs `x`. */
const PREPARING = /^(?:cd|pushd|export|unset|set|source|\.|echo|printf|mkdir|true|:)$/;

function prepares(node: SyntaxNode): boolean {
	return node.type === "Command" && (!node.name || PREPARING.test(node.name.value));
}

/** `exit 1`, alone or at the end of a group. */
function givesUp(node: SyntaxNode | undefined): boolean {
	if (node?.type === "BraceGroup") {
		const last = node.body.commands.at(-1)?.command;
		return last?.type === "Command" && last.args.length > 0 && givesUp(last);
	}
	return node?.type === "Command" && node.name?.value === "exit" && node.args[0]?.text !== "0";
}

function isGuarded(node: SyntaxNode): boolean {
	return node.type === "AndOr" && node.operators.at(-1) === "||" && givesUp(node.commands.at(-1));
}

export function statementFlow(node: Statement, isLast: boolean, stopsAtErrors: boolean, outer: Flow): Flow {
	if (node.background || !outer.proof) return { surelyRuns: outer.surelyRuns };
	if (isGuarded(node.command)) return { ...outer, proof: "status" };
	return isLast ? outer : { ...outer, proof: stopsAtErrors ? "errexit" : undefined };
}

/** For the command at `index` of `a && b || c`. `set -e` lets such a list fail. */
export function operandFlow(node: AndOr, index: number, outer: Flow): Flow {
	const operators = isGuarded(node) ? node.operators.slice(0, -1) : node.operators;
	const isNeeded = index <= operators.length && operators.slice(Math.max(index - 1, 0)).every((sign) => sign === "&&");
	const isReached = node.commands
		.slice(0, index)
		.every((before, at) => prepares(before) && node.operators[at] === "&&");
	return {
		proof: isNeeded && outer.proof === "status" ? "status" : undefined,
		surelyRuns: outer.surelyRuns && isReached,
		isExcused: operators.slice(index).includes("||"),
	};
}
