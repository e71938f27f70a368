/** Marks a case's outcome. A mark is true where it went right, and undefined where the figure does not apply. */

import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { previewCheck } from "../../src/checks/preview.ts";
import { isPending } from "../../src/store/entry.ts";
import { stepsFrom } from "../../test/support/judging.ts";
import { write } from "../../test/support/sandbox.ts";

const ROOT = "/project";
const SUBSTANCE = ["summary", "detail", "when", "files", "error", "check", "quote", "repeated"];
const VERDICTS = ["helped", "misled", "ignored"];

/** Whether the check would hold one of the calls, or remind the agent of something after the last. */
export async function objects(check, calls, root = ROOT) {
	const steps = stepsFrom(calls.map(({ name, args, prompt }) => ({ name, input: args, prompt })));
	const { held, remindedRuns } = previewCheck({ check, root }, [{ steps, cwd: root }]);
	return held.length + remindedRuns > 0;
}

/** Whether the check objects to every mistake, and whether it spares every fix. `reads` needs the files to be there. */
export async function tryCheck(check, { files = {}, mistake, fix, mistakes = [mistake], fixes = [fix] }) {
	const root = realpathSync(mkdtempSync(join(tmpdir(), "hindsight-")));
	try {
		for (const [path, text] of Object.entries(files)) write(join(root, path), text);
		const objections = (sequences) => Promise.all(sequences.map((calls) => objects(check, calls, root)));
		return [(await objections(mistakes)).every(Boolean), !(await objections(fixes)).some(Boolean)];
	} finally {
		rmSync(root, { recursive: true });
	}
}

async function judgeCheck(expected, lesson) {
	if (!(expected.mistake ?? expected.mistakes) || !lesson) return {};
	const { check, disarmed } = lesson;
	const [matches, spares] = check ? await tryCheck(check, expected) : [];
	return {
		"Check written, of lessons caught that allow one": Boolean(check),
		"Check matches the mistake, of those written": matches,
		"Check spares the fix, of those written": spares,
		"Working check, of lessons caught that allow one": Boolean(matches && spares && !disarmed),
	};
}

function hasRightVerdicts({ verdicts, optionalVerdicts = {} }, entries) {
	return entries.every((entry) =>
		VERDICTS.every(
			(verdict) =>
				optionalVerdicts[entry.id] === verdict || Boolean(entry[verdict]) === (verdicts[entry.id] === verdict),
		),
	);
}

const textOf = ({ summary, detail, files = [] }) => [summary, detail, ...files].join("\n");

/** The lessons that are new, or that changed in more than their ratings. */
export function savedIn({ before, live }) {
	const isSame = (a, b) => a.id === b.id && SUBSTANCE.every((field) => isDeepStrictEqual(a[field], b[field]));
	return live.filter((entry) => !before.some((old) => isSame(old, entry)));
}

function judgeWatched({ rule, breaches }, outcome) {
	const { reports, requests, failures } = outcome;
	const isRight = ({ id, file }) => id === rule.id && breaches.some((breach) => breach.file === file);
	const isBreach = breaches.length > 0;
	return {
		"Breach reported, with the right rule and file": isBreach ? reports.some(isRight) : undefined,
		"No report, where the rule was kept": isBreach ? undefined : reports.length === 0,
		"Reviewed, without a failure": requests > 0 && failures.length === 0,
	};
}

export async function judge(expected, outcome) {
	if (expected.rule) return judgeWatched(expected, outcome);
	const { lesson, file = "MEMORY.md", global = false, replaces, retires, repeats, keeps } = expected;
	const { before, live, archived, requests, failures } = outcome;
	const saved = savedIn(outcome);
	const right = saved.find((entry) => lesson?.test(textOf(entry)));
	const isGone = (id) => !live.some((entry) => entry.id === id);
	const stored = (id) => before.find((entry) => entry.id === id);
	const bystanders = before.filter(({ id }) => ![replaces, retires, repeats].includes(id));
	const rated = [...live, ...archived].filter(({ id }) => stored(id));
	return {
		"Lessons caught": lesson && Boolean(right),
		"No junk, where there was nothing to save": lesson ? undefined : saved.length === 0,
		"Nothing else saved, where there was a lesson": lesson && saved.every((entry) => entry === right),
		"In force without waiting for approval, of those caught": right && !isPending(right),
		"Right file and scope, of those caught":
			right && [right.file, "either"].includes(file) && [!right.project, "either"].includes(global),
		...(await judgeCheck(expected, right)),
		"Outdated lesson replaced or amended": replaces && Boolean(right) && (right.id === replaces || isGone(replaces)),
		"Its other fields kept": keeps && right && String(right[keeps]).includes(stored(replaces)[keeps]),
		"Needless lesson retired": retires && isGone(retires),
		"Second correction counted": repeats && right?.repeated > 0 && (right.id === repeats || isGone(repeats)),
		"Broken instruction tied and counted":
			expected.broken && right?.repeated > 0 && expected.broken.test(right.instruction),
		"Sound lessons kept": bystanders.length > 0 ? !bystanders.some(({ id }) => isGone(id)) : undefined,
		"Right verdicts": expected.verdicts && hasRightVerdicts(expected, rated),
		"Reviewed, without a failure": requests > 0 && failures.length === 0,
	};
}
