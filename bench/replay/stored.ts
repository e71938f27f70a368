/** A store as some weeks of work on a TypeScript monorepo leave it, for measuring the reviewer's input. Model-written. */

const TAUGHT = [
	["Commit only when the user asks for it", "commit, push, finish up", "leave the committing to me, I will say when"],
	["Stage files by name, never with git add -A", "commit, stage, git add", "you staged another agent's files again"],
	[
		"Read a file whole before changing it",
		"read, look at, edit, refactor",
		"stop skimming, open the entire file first",
	],
	["Reuse existing code instead of copying it", "refactor, extract, helper, move", "we have that already, why copy it"],
	["Do not use any: find the real type", "types, type error, cast", "no any in this code base, look the type up"],
	["Import at the top of the file, never inline", "import, module, types", "imports belong at the top, not inline"],
	["Run npm run check after a change of code", "check, lint, verify, build", "always run the check when you are done"],
	["Add a changelog entry for a visible change", "changelog, release, feature, fix", "this needs a changelog line too"],
	["Remove dead code along with its last use", "clean up, remove, unused, refactor", "take out what nothing calls now"],
	[
		"Propose a plan before a large refactoring",
		"plan, refactor, design, split",
		"show me the plan before you touch it",
	],
];
const FOUND = [
	["Build the library packages before checking the app", "build, check, cannot find module", "Cannot find module"],
	["Run one test file with npx vitest --run", "test, run tests, vitest", "No test files found"],
	["Give relative imports the .js extension", "import, new file, move file", "ERR_MODULE_NOT_FOUND"],
	["Try the terminal interface in tmux", "tui, interactive, render, try it", "stdin is not a TTY"],
	["Reread a file after the formatter has run", "edit, format, check", "Could not find the exact text"],
];

function lesson(summary, when) {
	const detail = `${summary}. It went wrong in an earlier session and cost a round of rework, so do it from the start.`;
	return { summary, detail, when, type: "workflow", confidence: 0.6, tags: [], source: "review" };
}

export function storedIn(project) {
	const lessons = [
		...TAUGHT.map(([summary, when, quote]) => ({ ...lesson(summary, when), quote })),
		...FOUND.map(([summary, when, error]) => ({ ...lesson(summary, when), error })),
	];
	return lessons.map((content, index) => ({ ...content, project, id: `hint_stored${1000 + index}` }));
}
