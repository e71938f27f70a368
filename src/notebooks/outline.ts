/** Lists a project's top level and counts its files by extension. The walk is bounded, so a huge tree is quick. */

import { type Dirent, opendirSync } from "node:fs";
import { extname, join } from "node:path";
import { tolerate } from "../base/errors.ts";
import { oneLine, takeWithin } from "../base/strings.ts";

const MAX_TOP_LEVEL_ITEMS = 200;
const MAX_ITEMS_WALKED = 6000;
const EXTENSIONS_SHOWN = 4;
const NOT_SOURCE = /^(?:\..*|node_modules|dist|build|target|vendor|venv|__pycache__|coverage)$/;

function listAtMost(folder: string, limit: number): Dirent[] {
	const directory = tolerate(["ENOENT", "EACCES", "EPERM", "ENOTDIR"], () => opendirSync(folder));
	const found: Dirent[] = [];
	try {
		for (let next = directory?.readSync(); next && found.length < limit; next = directory?.readSync()) found.push(next);
	} finally {
		directory?.closeSync();
	}
	return found.sort((a, b) => (a.name < b.name ? -1 : 1));
}

function describeFolder(folder: string, budget: number): string {
	const counts = new Map<string, number>();
	const queue = [folder];
	let left = budget;
	for (const current of queue) {
		if (left <= 0) break;
		const found = listAtMost(current, left);
		left -= found.length + 1;
		for (const item of found.filter(({ name }) => !NOT_SOURCE.test(name))) {
			const extension = extname(item.name) || "other";
			if (item.isDirectory()) queue.push(join(current, item.name));
			else counts.set(extension, (counts.get(extension) ?? 0) + 1);
		}
	}
	const commonest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, EXTENSIONS_SHOWN);
	return commonest.map(([extension, amount]) => `${amount}${left <= 0 ? "+" : ""} ${extension}`).join(", ");
}

export function projectOutline(root: string, budget: number): string {
	const top = listAtMost(root, MAX_TOP_LEVEL_ITEMS).filter(({ name }) => !NOT_SOURCE.test(name));
	const folders = top.filter((item) => item.isDirectory());
	const lines = [
		...folders.map(
			({ name }) => `${name}/ ${describeFolder(join(root, name), Math.ceil(MAX_ITEMS_WALKED / folders.length))}`,
		),
		...top.filter((item) => !item.isDirectory()).map(({ name }) => name),
	].map(oneLine);
	const kept = takeWithin(lines, budget, (line) => line.length + 1);
	return [...kept, ...(kept.length < lines.length ? ["…"] : [])].join("\n");
}
