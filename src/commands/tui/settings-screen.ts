/** `/hindsight config` in the TUI. Each change is saved at once, through the same checks as the command. */

import { getSettingsListTheme } from "@earendil-works/pi-coding-agent";
import { type Component, Input, type SettingItem, SettingsList } from "@earendil-works/pi-tui";
import { describe } from "../../base/errors.ts";
import { SETTING_KEYS, SETTINGS, type SettingKey, spell } from "../../base/settings.ts";
import { printable } from "../../base/strings.ts";
import type { Session } from "../../core/session.ts";
import { modelName } from "../../review/job.ts";
import { reviewerModel } from "../../review/parent/models.ts";
import { FilterList, framed } from "../../tui/parts.ts";

const ROWS = 9;
const FOLLOW = "session";
/** The model picker sets the provider too. */
const KEYS = SETTING_KEYS.filter((key) => key !== "provider");

type Done = (value?: string) => void;

function currentValue(session: Session, key: SettingKey): string {
	if (key !== "model") return printable(spell(session.settings[key]));
	return session.settings.model || session.settings.provider ? modelName(reviewerModel(session)) : FOLLOW;
}

function modelPicker(session: Session, current: string, done: Done): Component {
	const picker = new FilterList(ROWS);
	const models = session.ctx.modelRegistry
		.getAvailable()
		.map((model) => ({ value: modelName(model), label: modelName(model) }));
	picker.setChoices([{ value: FOLLOW, label: "The session's model" }, ...models], current);
	return Object.assign(picker, { focused: true, onSubmit: done, onEscape: () => done() });
}

function textField(key: SettingKey, current: string, done: Done): Component {
	const input = new Input({ prompt: ` ${key}: ` });
	// Typed in, which leaves the cursor at the end.
	input.handleInput(current);
	return Object.assign(input, { focused: true, onSubmit: done, onEscape: () => done() });
}

export function settingsScreen(
	session: Session,
	change: (session: Session, key: string, value: string) => Promise<string>,
): Promise<undefined> {
	const items = KEYS.map((key): SettingItem => {
		const { help, choices } = SETTINGS[key];
		const submenu = (current: string, done: Done): Component =>
			key === "model" ? modelPicker(session, current, done) : textField(key, current, done);
		return {
			id: key,
			label: key,
			description: help,
			currentValue: currentValue(session, key),
			...(choices ? { values: choices } : { submenu }),
		};
	});
	return session.ctx.ui.custom<undefined>((tui, theme, _keys, done) => {
		let message = session.settingsProblems.join("\n");
		const apply = async (key: string, value: string): Promise<void> => {
			message = await change(session, key, value).catch(describe);
			for (const known of KEYS) list.updateValue(known, currentValue(session, known));
			tui.requestRender();
		};
		const list = new SettingsList(items, ROWS, getSettingsListTheme(), apply, () => done(undefined));
		return {
			capturesViewportInput: true,
			render: (width) =>
				framed(theme, width, "Hindsight settings", list.render(width), theme.fg("warning", printable(message))),
			invalidate: () => list.invalidate(),
			handleInput(data) {
				list.handleInput(data);
				tui.requestRender();
			},
		};
	});
}
