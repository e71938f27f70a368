/** Turns the sections that no reviewer has read into jobs. */

import { safeText } from "../base/secrets.ts";
import { DAY } from "../base/time.ts";
import type { Session } from "../core/session.ts";
import type { InstructionFile } from "../instructions/files.ts";
import { INSTRUCTIONS_LIMIT } from "../review/instructions.ts";
import { budgetFor, type Errand } from "../review/job.ts";
import type { Dispatcher } from "../review/parent/dispatcher.ts";
import { reviewerModel } from "../review/parent/models.ts";
import { portionsWithin } from "../review/steps.ts";
import { nameOf, Readings, type Section, sectionsOf } from "./sections.ts";

/** The rest of a small window is for the parts of the file that bear on these sections. */
const SHARE_TO_READ = 0.7;

/** What a job holds. Its texts are masked. */
export interface SectionsToRead {
	file: InstructionFile;
	sections: Section[];
	/** The file's other sections, among which an exception may stand. */
	rest: string;
	/** The keys of the sections of all the jobs that were planned together, and the names of their files. */
	round: { keys: string[]; names: string[] };
}

export function planReading(session: Session): Errand[] {
	const readings = new Readings(session);
	const files = session.instructions.files
		.map((file) => {
			const all = sectionsOf(file, session);
			return { file, all, unread: all.filter(({ key }) => !readings.has(key)) };
		})
		.filter(({ unread }) => unread.length > 0);
	if (files.length === 0) return [];
	const { provider, id } = reviewerModel(session);
	const budget = budgetFor(session.ctx.modelRegistry.find(provider, id));
	const round = {
		keys: files.flatMap(({ unread }) => unread.map(({ key }) => key)),
		names: files.map(({ file }) => nameOf(file, session)),
	};
	return files.flatMap(({ file, all, unread }) => {
		const room = Buffer.byteLength(file.text) <= budget ? Infinity : budget * SHARE_TO_READ;
		return portionsWithin(unread, room, ({ text }) => Buffer.byteLength(text)).map((portion) => {
			const rest = all.flatMap((section) => (portion.includes(section) ? [] : section.text));
			const reading: SectionsToRead = {
				file: { ...file, text: safeText(file.text.slice(0, INSTRUCTIONS_LIMIT)) },
				sections: portion.map(({ key, text }) => ({ key, text: safeText(text) })),
				rest: safeText(rest.join("\n\n")),
				round,
			};
			return { kind: "rules", reading, batchTag: portion.map(({ key }) => key).join() };
		});
	});
}

/** A reading that failed is left for a day, or it would cost a request after every run. */
export async function readInBackground(session: Session, dispatcher: Dispatcher): Promise<void> {
	const { switches, project } = session;
	const errands = switches.review && switches.inject ? planReading(session) : [];
	if (errands.length === 0 || dispatcher.jobs().some(({ job }) => job.reading)) return;
	const reviews = dispatcher.queue.log.since(Date.now() - DAY);
	if (reviews.findLast((review) => review.kind === "rules" && review.project === project.name)?.cause) return;
	for (const errand of errands) dispatcher.add(errand);
	await dispatcher.dispatch();
}
