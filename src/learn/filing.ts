/** Files a proposed lesson by the paths that it cites, which a model gives as Pi's tools take them. */

import { resolvePath } from "../base/paths.ts";
import { isRepository, type Project } from "../base/project.ts";
import { citedPath, citesOf, fromRoot, mapCites, repositoryBelow } from "../recall/cited.ts";
import { type Check, toCheck } from "../store/check.ts";
import type { LearningContext } from "./context.ts";
import type { Proposal } from "./proposal.ts";
import { Unsaved } from "./setbacks.ts";

/** Undefined for a faulty check, which is reported when it is armed. */
function readCheck(given: unknown): Check | undefined {
	try {
		return given === undefined ? undefined : toCheck(given);
	} catch {
		return undefined;
	}
}

/** The check with its globs from `root`. Models are told to give them so, and that reading wins where two fit. */
export function checkFromRoot(given: unknown, project: Project, root: string = project.root): unknown {
	const check = readCheck(given);
	return check?.edit || check?.since ? mapCites({ check }, (glob) => fromRoot(glob, root, project)).check : given;
}

/** Where Pi started above some repositories, the one that holds all that the lesson cites. */
function repositoryOf({ files = [], check }: Proposal, { project, projectAt }: LearningContext): Project | undefined {
	if (!projectAt || isRepository(project)) return undefined;
	const globs = citesOf({ check: readCheck(check) }).filter((glob) => !glob.startsWith("**"));
	const paths = [...files.map((file) => citedPath(file, project)), ...globs.map((glob) => resolvePath(glob, project))];
	const [root, ...others] = new Set(paths.map((path) => repositoryBelow(project.root, path)));
	if (!root || others.length > 0) return undefined;
	const repository = projectAt(root);
	if (!repository)
		throw new Unsaved(
			`Not saved: it is about ${root}, where the user has switched hindsight off.`,
			"you switched hindsight off in its project",
		);
	return repository;
}

export function fileByPaths(
	given: Proposal,
	context: LearningContext,
): { proposal: Proposal; context: LearningContext } {
	const { project, origin, tryCheck } = context;
	// These need the user's word, and any question about them is put where Pi is running.
	const reachesFar = given.scope === "global" || given.type === "preference";
	const repository = reachesFar ? undefined : repositoryOf(given, context);
	const checkHere = checkFromRoot(given.check, project);
	if (!repository) return { proposal: { ...given, check: checkHere }, context };
	return {
		proposal: {
			...given,
			files: given.files?.map((file) => citedPath(file, project)),
			check: checkFromRoot(given.check, project, repository.root),
		},
		context: {
			...context,
			project: repository,
			// Undo finds the change in the folder where Pi runs, and the recorded calls were made there too.
			origin: { ...origin, project: project.name },
			tryCheck: tryCheck && ((candidate) => tryCheck({ ...candidate, check: toCheck(checkHere) })),
		},
	};
}
