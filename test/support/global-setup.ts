/** Runs once before the tests, and prepares what every Pi of theirs starts from. */

import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./sandbox.ts";

const PACKAGE = join(ROOT, ".cache", "package");

/** The files of a release. With no development tools beside them, they run the bundle. */
function buildPackage() {
	execFileSync(process.execPath, ["scripts/bundle.js"], { cwd: ROOT, stdio: "inherit" });
	const { files } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
	rmSync(PACKAGE, { recursive: true, force: true });
	for (const file of ["package.json", ...files]) cpSync(join(ROOT, file), join(PACKAGE, file), { recursive: true });
}

/** Some builds of Node, such as conda-forge's, compile Node's own modules at every start. A snapshot has them ready. */
function buildSnapshot() {
	const [script, snapshot] = ["empty.cjs", "node.snapshot"].map((name) => join(ROOT, ".cache", name));
	writeFileSync(script, "");
	execFileSync(process.execPath, ["--snapshot-blob", snapshot, "--build-snapshot", script]);
	return snapshot;
}

export default function (project) {
	buildPackage();
	project.onTestsRerun(buildPackage);
	process.env.HINDSIGHT_TEST_PACKAGE = PACKAGE;
	process.env.HINDSIGHT_TEST_NODE_OPTIONS = `--snapshot-blob=${JSON.stringify(buildSnapshot())}`;
}
