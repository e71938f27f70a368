/** The other projects in the store, and which of them may be this one under another name. */

import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { isRepository, ownNames } from "../base/project.ts";
import { shortName } from "../base/remotes.ts";
import { count, oneLine } from "../base/strings.ts";
import { partners } from "../store/links.ts";
import type { Core } from "./core.ts";

export interface StoredName {
	name: string;
	lessons: number;
	/** Why it may be this project. */
	hint?: string;
}

export function lessonsByName({ store }: Core): Map<string, number> {
	const groups = Map.groupBy(store.live(), (entry) => entry.project ?? "");
	groups.delete("");
	return new Map([...groups].map(([name, entries]) => [name, entries.length]));
}

/** The likely ones come first. */
export function otherNames(core: Core): StoredName[] {
	const { project, projects } = core;
	const lessons = lessonsByName(core);
	const apart = partners(projects.links, "apart", ownNames(project));
	const isNew = !ownNames(project).some((name) => lessons.has(name));
	const hintFor = (name: string): string | undefined => {
		if (apart.includes(name)) return undefined;
		if (project.related?.includes(name)) return "a remote or a former name of this repository";
		// Many projects are called `api` or `docs`, so the name alone is a hint only while nothing was learned here.
		if (!isNew || shortName(name) !== shortName(project.name)) return undefined;
		if (isAbsolute(name)) return existsSync(name) ? undefined : "a folder of the same name that is gone";
		return isRepository(project) ? "a repository of the same name" : undefined;
	};
	return [...lessons]
		.filter(([name]) => !project.names.includes(name))
		.map(([name, amount]) => ({ name, lessons: amount, hint: hintFor(name) }))
		.sort((a, b) => Number(!a.hint) - Number(!b.hint) || a.name.localeCompare(b.name));
}

/** It is repeated in each session until the user has answered. */
export function offerToLink(core: Core): string | undefined {
	const [likely] = otherNames(core);
	if (!likely?.hint) return undefined;
	const name = oneLine(likely.name);
	return `${count(likely.lessons, "lesson is", "lessons are")} filed under ${name}, ${likely.hint}. If that is this project: /hindsight project link ${name}. If not: /hindsight project unlink ${name}`;
}
