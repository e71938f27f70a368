/** Wires the features together in the user's Pi. Pi runs hooks in the order in which they are registered here. */

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { lazily } from "./base/package.ts";
import { registerChecks } from "./checks/hooks.ts";
import { registerCommands } from "./commands/register.ts";
import { Session } from "./core/session.ts";
import { PastSessions } from "./history/past-sessions.ts";
import { Injector } from "./inject/injector.ts";
import { registerRenderers } from "./inject/renderers.ts";
import { LazyMeaning } from "./meaning/meaning.ts";
import { Notebooks } from "./notebooks/notebooks.ts";
import { LAUNCH_VARIABLE } from "./review/launch.ts";
import { Dispatcher } from "./review/parent/dispatcher.ts";
import { Scheduler } from "./review/parent/scheduler.ts";
import { remindOfUnsent } from "./sync/reminder.ts";
import { registerAgentTools } from "./tools/agent.ts";
import { registerPrivacy } from "./transcript/privacy.ts";
import { Transcript } from "./transcript/transcript.ts";
import { registerTypedWords } from "./transcript/typed-words.ts";
import { Inbox } from "./watch/inbox.ts";
import { ChangeRecorder } from "./watch/recorder.ts";

export async function hindsight(pi: ExtensionAPI): Promise<void> {
	const launch = process.env[LAUNCH_VARIABLE];
	if (launch) return (await import("./reviewer-extension.ts")).reviewerExtension(pi, JSON.parse(launch));

	const session = new Session(pi);
	const transcript = new Transcript(session);
	const notebooks = new Notebooks(session, transcript);
	const history = new PastSessions(session, transcript);
	const injector = new Injector(session, transcript, () => notebooks.active);
	const recorder = new ChangeRecorder(session, transcript);
	const inbox = new Inbox(session, transcript);
	const dispatcher = new Dispatcher(session, (tell) => inbox.announce(tell));
	const scheduler = new Scheduler(session, transcript, dispatcher, recorder);
	session.meaning = new LazyMeaning(session);
	session.notes = notebooks;
	scheduler.afterRun = async () => {
		if (!session.settings.offerRules || session.instructions.files.length === 0) return;
		await (await lazily(() => import("./rules/planning.ts"))).readInBackground(session, dispatcher);
	};

	registerCommands({ session, transcript, injector, dispatcher, scheduler, inbox }, async () => [
		(await import("./history/command.ts")).searchCommand(history),
		(await import("./import/command.ts")).IMPORT_COMMAND,
		(await import("./promote/command.ts")).PROMOTE_COMMAND,
		(await import("./rules/command.ts")).RULES_COMMAND,
		(await import("./sync/command.ts")).SYNC_COMMAND,
		(await import("./notebooks/command.ts")).notesCommand(notebooks),
		(await import("./meaning/command.ts")).SEMANTIC_COMMAND,
	]);
	registerPrivacy(session, transcript);
	if (session.mode === "off") return;

	session.on("before_agent_start", () => session.refresh());
	registerRenderers(session, transcript);
	registerAgentTools(
		session,
		transcript,
		(search, budget) => history.recall(search, budget),
		(attempt) => dispatcher.agentSaves.push(attempt),
	);
	registerTypedWords(session);
	for (const feature of [transcript, notebooks, history, injector, inbox, recorder, scheduler]) feature.register();
	registerChecks(session, transcript, injector);
	remindOfUnsent(session);
	session.on("session_shutdown", () => session.close());
}
