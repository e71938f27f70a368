/** `/hindsight project`: this project's names and the others in the store, and the links between them. */

import { existsSync, statSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { ownNames, type Project } from "../base/project.ts";
import { safeText } from "../base/secrets.ts";
import { clip, count, joinLines, oneLine, present } from "../base/strings.ts";
import { lessonsByName, otherNames } from "../core/other-names.ts";
import type { Session } from "../core/session.ts";
import { isDisabled } from "../core/switches.ts";
import { LINKS_FILE, type Link, type LinkChange, linkedNames, makeLink, partners, readName } from "../store/links.ts";
import type { Answer, Command, Invocation } from "./invocation.ts";

const USAGE = "Usage: /hindsight project [link <name> | unlink <name>]";
const MAX_NAME = 1000;

/** The project as it would be with these links. */
function withLinks(links: readonly Link[], { projects, ctx, settings }: Session): Project {
	return projects.at(ctx.cwd, settings, links);
}

function show(call: Invocation): Answer {
	const { session } = call;
	const { project } = session;
	const lessons = lessonsByName(session);
	const unlinked = withLinks([], session).names;
	const roleOf = (name: string): string | undefined => {
		if (name === project.name) return "new lessons go here";
		if (project.inherited?.names.includes(name)) return "the home folder's repository";
		return unlinked.includes(name) ? undefined : "linked";
	};
	const names = project.names.map((name) => ({ name, lessons: lessons.get(name) ?? 0, hint: roleOf(name) }));
	const others = otherNames(session);
	if (call.has("--json")) return { json: { name: project.name, root: project.root, names, others } };
	const row = ({ name, lessons: amount, hint }: (typeof others)[number]): string =>
		`  ${oneLine(safeText(name))} (${present(count(amount, "lesson"), hint).join(", ")})`;
	const rest = [
		"Others in the store:",
		others.map(row),
		"If one of them is this project: /hindsight project link <name>",
	];
	return joinLines("This project:", names.map(row), others.length > 0 && rest);
}

/** A folder that is not a stored name itself stands for the project in it. */
function nameFrom(text: string, session: Session): string {
	const name = /^\.\.?(?:[/\\]|$)/.test(text) ? resolve(session.ctx.cwd, text) : readName(text);
	if (!name) throw new Error(USAGE);
	if (name.length > MAX_NAME || /[|\p{Cc}]/u.test(name) || safeText(name) !== name) {
		throw new Error(
			`A name cannot hold "|", a line break or a secret, or be over ${MAX_NAME} characters. /hindsight project lists the names.`,
		);
	}
	const isStored = lessonsByName(session).has(name) || session.project.names.includes(name);
	const isFolder = isAbsolute(name) && existsSync(name) && statSync(name).isDirectory();
	return isFolder && !isStored ? session.projectAt(name).name : name;
}

function after({ added, removed }: LinkChange, session: Session): Project {
	return withLinks([...session.projects.links.filter((link) => !removed.includes(link)), ...added], session);
}

function between(links: readonly Link[], kind: Link["kind"], name: string, others: readonly string[]): Link[] {
	return links.filter((link) => link.kind === kind && partners([link], kind, others).includes(name));
}

/** Gives the answer, which says how many lessons came or went. */
async function save(session: Session, change: LinkChange, note: string): Promise<string> {
	const before = session.catalog.entries().length;
	await session.store.change(session.origin, (draft) => {
		draft.links = change;
		draft.notes.push(note);
	});
	session.reidentify();
	const gained = session.catalog.entries().length - before;
	const amount = count(Math.abs(gained), "lesson");
	const effect =
		gained === 0 ? "The same lessons apply here" : `Here that makes ${amount} ${gained > 0 ? "more" : "fewer"}`;
	return `${note}. ${effect}. It is in ${LINKS_FILE}, and /hindsight undo takes it back.`;
}

async function link(call: Invocation, name: string): Promise<string> {
	const { session } = call;
	const { project, projects } = session;
	if (project.names.includes(name)) return `${name} is a name of this project already.`;
	const own = ownNames(withLinks([], session));
	const change = {
		added: [makeLink("link", project.name, name)],
		removed: between(projects.links, "apart", name, own),
	};
	const linked = after(change, session);
	if (isDisabled(linked, session.settings)) {
		throw new Error(
			`Hindsight is off in ${name}, so the link would switch it off here too. Run /hindsight on there first.`,
		);
	}
	const along = linked.names.filter((other) => other !== name && !project.names.includes(other));
	const isKnown =
		isAbsolute(name) ||
		lessonsByName(session).has(name) ||
		project.related?.includes(name) ||
		projects.checkouts.some(({ names }) => names.includes(name));
	const doubt =
		along.length > 0
			? `It is linked with ${along.join(", ")}, whose lessons will apply here too, and this project's there.`
			: !isKnown && "No lesson is filed under that name. /hindsight project lists the names.";
	if (doubt && !(await call.confirm(`Link ${clip(name, 200)}?`, doubt))) return "Nothing was linked.";
	return save(session, change, `Linked ${project.name} and ${name}`);
}

async function unlink({ session }: Invocation, name: string): Promise<string> {
	const { project, projects } = session;
	if (name === project.name)
		throw new Error(`New lessons are filed under ${name}, so it stays. Unlink the other name.`);
	const isOffered =
		project.related?.includes(name) || otherNames(session).some((other) => other.name === name && other.hint);
	if (!project.names.includes(name) && !isOffered) {
		throw new Error(`${clip(name, 200)} is not a name of this project. /hindsight project lists the names.`);
	}
	const reachable = linkedNames(projects.links, ownNames(withLinks([], session)), [name]);
	const removed = between(projects.links, "link", name, reachable);
	// A name that git's remotes or this machine's memory bring in would come back, or be offered again.
	const rest = after({ added: [], removed }, session);
	const comesBack = isOffered || rest.names.includes(name) || rest.related?.includes(name);
	const added = comesBack ? [makeLink("apart", project.name, name)] : [];
	return save(session, { added, removed }, `Unlinked ${project.name} and ${name}`);
}

function run(call: Invocation): Promise<Answer> | Answer {
	if (!call.text) return show(call);
	const [, action = "", text = ""] = /^(link|unlink)\s+(.+)$/is.exec(call.text) ?? [];
	if (!action) throw new Error(USAGE);
	call.session.requireWritable();
	return (action.toLowerCase() === "link" ? link : unlink)(call, nameFrom(text, call.session));
}

export const PROJECT_COMMAND: Command = {
	name: "project",
	args: "[link <name> | unlink <name>]",
	help: "This project's names and the others in the store. A link makes two names one project",
	flags: ["--json", "--yes"],
	run,
	complete([action, ...more], session) {
		if (!action) return ["link", "unlink"];
		if (more.length > 0 || !session.store.isReadable()) return [];
		const others = otherNames(session);
		if (action === "link") return others.map(({ name }) => name);
		return [...session.project.names.slice(1), ...others.filter(({ hint }) => hint).map(({ name }) => name)];
	},
};
