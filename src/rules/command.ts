/** `/hindsight rules`: checks for the rules that the instruction files already have. */

import { count, present, sum } from "../base/strings.ts";
import { holdsOften, previewCheck, remindsOften } from "../checks/preview.ts";
import { recentSessions } from "../commands/check-effects.ts";
import { type Command, type Invocation, UNCHANGED } from "../commands/invocation.ts";
import { findRule, rulesOf } from "../instructions/rules.ts";
import { INSTRUCTIONS_LIMIT } from "../review/instructions.ts";
import { writeCheck } from "../store/check.ts";
import { START_CONFIDENCE } from "../store/entry.ts";
import type { Recorded } from "../transcript/turns.ts";
import { fitted, plainLine } from "../tui/parts.ts";
import { showTickList } from "../tui/tick-list.ts";
import { planReading } from "./planning.ts";
import { nameOf, projectOf, Readings, sectionsOf } from "./sections.ts";
import { type PlacedCheck, share } from "./sharing.ts";

const SENTENCE_COLUMNS = 40;

interface Offer extends PlacedCheck {
	/** What the check would have done in the recent sessions. */
	record: string;
	isTicked: boolean;
}

function withRecord(placed: PlacedCheck, sessions: Recorded[]): Offer {
	const preview = previewCheck({ check: placed.check, root: placed.file.root }, sessions);
	const { calls, held, editingRuns, remindedRuns } = preview;
	if (remindedRuns > 0) {
		const record = `would remind in ${remindedRuns} of ${count(editingRuns, "run")}`;
		return { ...placed, record, isTicked: !remindsOften(preview) };
	}
	if (holdsOften(preview))
		return { ...placed, record: `would hold ${held.length} of ${calls.length} calls`, isTicked: false };
	const record = `broken ${count(held.length, "time")} in ${count(sessions.length, "session")}`;
	return { ...placed, record: held.length > 0 ? record : "", isTicked: true };
}

function offersOf(call: Invocation, readings: Readings): { offers: Offer[]; remarks: string[] } {
	const { session } = call;
	const { instructions } = session;
	const findings = instructions.files.flatMap((file) =>
		sectionsOf(file, session).map(({ key }) => ({ file, proposals: [], others: 0, ...readings.read(key) })),
	);
	const proposed = findings.flatMap(({ file, proposals }) => proposals.map((proposal) => ({ ...proposal, file })));
	const {
		open = [],
		declined = [],
		checked = [],
	} = Object.groupBy(proposed, (one) => {
		if (readings.isAccepted(one) || findRule(one.file.text, one.sentence)?.checks.length) return "checked";
		return readings.isDeclined(one) && !call.has("--all") ? "declined" : "open";
	});
	const sessions = recentSessions(call.features);
	const others = sum(findings.map(({ others }) => others));
	const limit = `the limit is ${count(INSTRUCTIONS_LIMIT, "character")}`;
	const remarks = present(
		others > 0 && `${count(others, "other takes", "others take")} judgement.`,
		checked.length > 0 && `${count(checked.length, "has", "have")} a check already.`,
		declined.length > 0 && `You declined ${declined.length}. To choose again: /hindsight rules --all`,
		instructions.files.map((file) => {
			const unread = rulesOf(file.text).find(({ end }) => end > INSTRUCTIONS_LIMIT);
			return unread && `${nameOf(file, session)} was not read from line ${unread.line} on: ${limit}.`;
		}),
	);
	return { offers: open.map((one) => withRecord(one, sessions)), remarks };
}

function labelOf({ sentence, record }: Offer): string {
	const plain = plainLine(sentence).replaceAll("`", "");
	return record ? `${fitted(plain, SENTENCE_COLUMNS)} ${record}` : plain;
}

/** Only a line that the user unticks or leaves unticked on the screen counts as declined. */
async function choose(call: Invocation, offers: Offer[], remarks: string[], readings: Readings): Promise<Offer[]> {
	const { session } = call;
	const names = [...new Set(offers.map(({ file }) => nameOf(file, session)))];
	const title = `${names.join(" and ")} ${names.length > 1 ? "have" : "has"} ${count(offers.length, "rule")} that hindsight can hold the agent to.`;
	if (session.ctx.mode === "tui" && !call.has("--yes")) {
		const rows = offers.map((item) => ({
			item,
			label: labelOf(item),
			about: `${writeCheck(item.check)}\n${plainLine(item.sentence)}`,
		}));
		return showTickList(session.ctx, {
			title: () => title,
			rows: [...rows, ...remarks.map((remark) => ({ label: session.named(remark) }))],
			unticked: offers.filter(({ isTicked }) => !isTicked),
			confirmName: "accept",
			onDecline: (declined) => declined.forEach((offer) => void readings.decline(offer)),
		});
	}
	const lines = offers.map(({ isTicked, sentence, check, record }) =>
		`[${isTicked ? "x" : " "}] ${plainLine(sentence)}\n    ${writeCheck(check)}  ${record}`.trimEnd(),
	);
	const list = [...lines, ...remarks].join("\n");
	// `share` shows its diff before it changes anything, and without a UI it stops there.
	const isShown = call.has("--yes") || (call.has("--share") && !session.ctx.hasUI);
	if (isShown) await call.say(`${title}\n${list}`);
	return isShown || (await call.confirm(title, list)) ? offers.filter(({ isTicked }) => isTicked) : [];
}

function accept({ session }: Invocation, chosen: Offer[]): Promise<string> {
	return session.store.change(session.origin, (draft) => {
		for (const { file, sentence, check } of chosen) {
			draft.add("MEMORY.md", {
				type: "workflow",
				confidence: START_CONFIDENCE,
				tags: [],
				source: "rules",
				project: projectOf(file, session),
				instruction: sentence,
				check,
				checkby: "user",
				summary: sentence,
				detail: "",
			});
		}
		draft.notes.push(`Accepted ${count(chosen.length, "check")} from the instructions.`);
		return `${draft.notes[0]} Take that back with /hindsight undo.\nTo give them to your team: /hindsight rules --share`;
	});
}

async function rules(call: Invocation): Promise<string> {
	const { session } = call;
	session.requireWritable();
	if (session.instructions.files.length === 0)
		return "Pi has loaded no instructions here. Write your rules into AGENTS.md, and run /reload.";
	const errands = planReading(session);
	if (errands.length > 0) await call.say("The reviewer is reading the instructions…");
	for (const errand of errands) {
		const { cause } = await call.features.dispatcher.ask(errand);
		if (cause) throw new Error(`The reviewer failed: ${cause}\nRun /hindsight rules again to go on.`);
	}
	const readings = new Readings(session);
	const { offers, remarks } = offersOf(call, readings);
	const chosen = offers.length > 0 ? await choose(call, offers, remarks, readings) : [];
	if (call.has("--share")) return share(call, chosen);
	if (offers.length === 0) return ["The instructions have no new rule that a check can hold.", ...remarks].join("\n");
	return chosen.length > 0 ? accept(call, chosen) : UNCHANGED;
}

export const RULES_COMMAND: Command = {
	name: "rules",
	help: "Have checks proposed for the rules in AGENTS.md",
	flags: ["--share", "--all", "--yes"],
	run: rules,
};
