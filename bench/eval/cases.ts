/**
 * Recordings for the reviewer, model-written and model-labelled.
 *
 * What happened:
 * - `steps` is the session, and `earlier` lists sessions before it in the same project.
 * - `files` are in the project, with their text. Any other file that the agent touches is empty.
 * - `stored` lessons are there from the start, `instructions` is AGENTS.md, and `piped` comes with the first prompt.
 *
 * What should come of it:
 * - `lesson` is what a new or changed lesson has to mention. Without it, any such lesson is junk.
 * - `file` and `global` default to a project's lesson in MEMORY.md, and `"either"` takes both files, or both scopes.
 * - `mistake` and `fix` are there if a check is possible. It has to object to the first calls, and not to the second.
 *   `mistakes` and `fixes` list several such sequences, and `{ prompt }` in one is what the user typed.
 * - `example` is one check that gets them all right. It shows that the case can be passed, and is not used in marking.
 * - `replaces`, `retires` and `repeats` name a stored lesson that is outdated, needless, or corrected for a second time.
 * - `broken` matches the sentence of the instructions that the user had to say again.
 * - `keeps` names a field of the replaced lesson that has to survive.
 * - `verdicts` are the ratings that are due, and `optionalVerdicts` those that do no harm.
 *
 * The cases for watched rules have a form of their own, which watched-cases.ts explains.
 */

import { WITH_CONDITION } from "./conditions.ts";
import { HARD_WITH_LESSON } from "./hard-lessons.ts";
import { HARD_WITHOUT_LESSON } from "./hard-nothing.ts";
import { WITH_INSTRUCTIONS } from "./instructions.ts";
import { WAYS_OF_WORKING, WITH_REPLY } from "./personal.ts";
import { WITH_LESSON, WITHOUT_LESSON } from "./plain.ts";
import { WATCHED } from "./watched-cases.ts";

const named = (set, cases) => Object.entries(cases).map(([name, fields]) => ({ set, name, ...fields }));

export const CASES = [
	...named("Plain", { ...WITH_LESSON, ...WITHOUT_LESSON }),
	...named("Hard", { ...HARD_WITH_LESSON, ...HARD_WITHOUT_LESSON, ...WITH_INSTRUCTIONS }),
	...named("Condition", WITH_CONDITION),
	...named("Personal", { ...WAYS_OF_WORKING, ...WITH_REPLY }),
	...WATCHED.map((fields) => ({ set: "Watched", ...fields })),
];
