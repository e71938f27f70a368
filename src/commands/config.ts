import { normaliseProjectName } from "../base/remotes.ts";
import { safeText } from "../base/secrets.ts";
import {
	parseSetting,
	SETTING_KEYS,
	SETTINGS,
	type Settings,
	saveSettings,
	settingsPath,
	spell,
} from "../base/settings.ts";
import { joinLines } from "../base/strings.ts";
import type { Session } from "../core/session.ts";
import { modelName } from "../review/job.ts";
import { findModel, nearNames, reviewerModel, unknownModel } from "../review/parent/models.ts";
import { setToolsActive } from "../tools/agent.ts";
import type { Command, Features, Invocation } from "./invocation.ts";
import { settingsScreen } from "./tui/settings-screen.ts";

const USAGE = "Usage: /hindsight config [show | set <key> <value> | set-model <model> | set-provider <name> | toggle]";
const FOLLOW_SESSION = ["", "session", "default", '""'];
const NAME_LIMIT = 256;

function refuseLongName(kind: string, name: string | undefined): void {
	if (name === undefined || name.length <= NAME_LIMIT) return;
	throw new Error(
		`The name of a ${kind} has at most ${NAME_LIMIT} characters, and this one has ${name.length}. Check what was pasted.`,
	);
}

async function save(session: Session, changes: Partial<Settings>): Promise<string> {
	if (session.mode !== "on") session.requireWritable();
	await saveSettings(session.store.folder, changes);
	session.reloadSettings();
	return Object.entries(changes)
		.map(([key, value]) => `${key} is now ${safeText(spell(value)) || "empty"}.`)
		.join(" ");
}

function modelChanges({ ctx, settings }: Session, name: string): Partial<Settings> {
	if (FOLLOW_SESSION.includes(name)) return { provider: "", model: "" };
	const model = (settings.provider && findModel(ctx, name, settings.provider)) || findModel(ctx, name);
	if (!model) throw unknownModel(ctx, name);
	return { provider: model.provider, model: model.id };
}

function providerNames({ ctx }: Session): string[] {
	const models = [...ctx.modelRegistry.getAvailable(), ...ctx.modelRegistry.getAll()];
	return [...new Set(models.map((model) => model.provider))];
}

function providerChanges(session: Session, provider: string): Partial<Settings> {
	if (FOLLOW_SESSION.includes(provider)) return { provider: "" };
	if (providerNames(session).includes(provider)) return { provider };
	const near = nearNames(provider, providerNames(session));
	throw new Error(
		`Pi knows no provider "${provider}". ${near[0] ? `Near matches: ${near.join(", ")}.` : "See pi --list-models."}`,
	);
}

async function changeSetting(session: Session, key: string, value: string): Promise<string> {
	refuseLongName("setting", key);
	// The budgets that are not named keep their values.
	const parsed = parseSetting(key, key === "notebookBudgets" ? `${spell(session.settings[key])}, ${value}` : value);
	refuseLongName("model", parsed.model ?? parsed.semanticModel);
	refuseLongName("provider", parsed.provider);
	if (parsed.model === undefined && parsed.provider === undefined) return save(session, parsed);
	const changes = parsed.model === undefined ? providerChanges(session, value) : modelChanges(session, value);
	const saved = await save(session, changes);
	const { provider, id } = reviewerModel(session);
	const model = session.ctx.modelRegistry.find(provider, id);
	if (!model) return `${saved} It has no model ${id}: choose one with /hindsight config set-model.`;
	return session.ctx.modelRegistry.hasConfiguredAuth(model)
		? saved
		: `${saved} Reviews will fail until you /login ${provider}.`;
}

function show(session: Session): string {
	const { settings, switches } = session;
	const states = Object.entries(switches).map(([name, on]) => `${name} ${on ? "on" : "off"}`);
	const unset = (key: string): string => (key === "provider" || key === "model" ? "(the session's)" : "(none)");
	return joinLines(
		settingsPath(session.store.folder),
		SETTING_KEYS.map((key) => `  ${key}: ${safeText(spell(settings[key])) || unset(key)}`),
		`In effect here: ${states.join(", ")}. Reviewer: ${modelName(reviewerModel(session))}`,
		session.settingsProblems.map(safeText),
	);
}

async function config(call: Invocation): Promise<string | undefined> {
	const { session } = call;
	const [action = "show", ...rest] = call.words;
	if (!call.text && session.ctx.mode === "tui") return settingsScreen(session, changeSetting);
	if (action === "show") return show(session);
	if (action === "toggle") return save(session, { autoReflect: !session.settings.autoReflect });
	const [key, ...value] = action === "set" ? rest : [/^set-(model|provider)$/.exec(action)?.[1], ...rest];
	if (!key || value.length === 0) throw new Error(USAGE);
	return changeSetting(session, key, value.join(" "));
}

function completeConfig([action, key, ...rest]: string[], session: Session): string[] {
	if (!action) return ["show", "set", "set-model", "set-provider", "toggle"];
	if (action === "set" && !key) return SETTING_KEYS;
	const name = action === "set" ? !rest[0] && key : !key && action.replace("set-", "");
	if (name === "model") return ["session", ...session.ctx.modelRegistry.getAvailable().map(modelName)];
	if (name === "provider") return ["session", ...providerNames(session)];
	return SETTING_KEYS.flatMap((known) => (known === name ? (SETTINGS[known].choices ?? []) : []));
}

/** The open turns are settled first, under the switches that they were made with. */
async function setPaused({ session, scheduler }: Features, paused: boolean): Promise<string> {
	await scheduler.handOver(session.ctx.isIdle());
	session.setPaused(paused);
	return paused
		? "Paused for this session: lessons are still shown, and nothing is saved or reviewed."
		: "Resumed. The turns made during the pause will not be reviewed.";
}

async function setProjectOn({ session, scheduler }: Features, on: boolean): Promise<string> {
	const { project, settings } = session;
	await scheduler.handOver(session.ctx.isIdle());
	const others = settings.disabledProjects.filter((name) => !project.names.includes(normaliseProjectName(name)));
	await save(session, { disabledProjects: on ? others : [...new Set([...settings.disabledProjects, project.name])] });
	setToolsActive(session, on);
	return on
		? `Hindsight is on in ${project.name}.`
		: `Hindsight is off in ${project.name}: nothing is shown, saved or reviewed.`;
}

export const CONFIG_COMMANDS: Command[] = [
	{
		name: "config",
		args: "[set <key> <value>]",
		help: "Show or change the settings",
		run: config,
		complete: completeConfig,
	},
	{ name: "pause", help: "Save nothing in this session", run: (call) => setPaused(call.features, true) },
	{ name: "resume", help: "End the pause", run: (call) => setPaused(call.features, false) },
	{ name: "off", help: "Do nothing in this project", run: (call) => setProjectOn(call.features, false) },
	{ name: "on", help: "Work in this project again", run: (call) => setProjectOn(call.features, true) },
];
