/** Opens copies of the stores that earlier versions wrote. */

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { filesUnder, ROOT, write } from "./sandbox.ts";

const HOUR = 3_600_000;
const WRITTEN = { "format-1": "2026-12-25T14:34:00Z", "format-2": "2026-12-25T19:31:00Z" };

/** Dates keep their length, which the export of a repository relies on. */
function later(text, shift) {
	return text
		.replace(/(?<="(?:at|created)":)\d+/g, (time) => String(Number(time) + shift))
		.replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?=(?:\.\d+)?Z)/g, (time) =>
			new Date(Date.parse(`${time}Z`) + shift).toISOString().slice(0, time.length),
		);
}

function importRepository(box, exported) {
	const url = join(box.home, "lessons.git");
	box.git("init", "--bare", "--initial-branch=main", url);
	execFileSync("git", ["--git-dir", url, "fast-import", "--quiet"], { env: box.env, input: exported });
}

/** Copies the sample as if it had been written an hour ago, because lessons age and jobs expire. */
export function installSample(box, name, { withJobs = false } = {}) {
	const sample = join(ROOT, "test/samples", name);
	const shift = Math.round((Date.now() - HOUR - Date.parse(WRITTEN[name])) / 1000) * 1000;
	box.git("init");
	box.git("remote", "add", "origin", "https://example.com/team/shop.git");
	for (const path of filesUnder(sample)) {
		const file = relative(sample, path).replace("gitignore", ".gitignore");
		if (file === "README.md" || (file.startsWith("state/jobs") && !withJobs)) continue;
		const text = later(readFileSync(path, "utf8").replaceAll("{{HOME}}", box.home), shift);
		if (file === "repository.fast-export") importRepository(box, text);
		else write(box.store.path(file), text);
	}
}
