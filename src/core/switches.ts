import type { Project } from "../base/project.ts";
import { normaliseProjectName } from "../base/remotes.ts";
import { parseBoolean, type Settings } from "../base/settings.ts";

export type Mode = "on" | "read" | "off";

export interface SwitchInputs {
	mode: Mode;
	settings: Settings;
	project: Project;
	settingsUnreadable?: boolean;
	paused: boolean;
	unattended: boolean;
}

export interface Switches {
	inject: boolean;
	review: boolean;
	write: boolean;
}

/** PI_HINDSIGHT. Undefined for a value that we do not know. */
export function parseMode(value: string | undefined): Mode | undefined {
	if (!value?.trim()) return "on";
	if (/^read(-?only)?$/i.test(value.trim())) return "read";
	const enabled = parseBoolean(value);
	return enabled === undefined ? undefined : enabled ? "on" : "off";
}

export function isDisabled({ names }: Pick<Project, "names">, settings: Settings): boolean {
	return settings.disabledProjects.some((name) => names.includes(normaliseProjectName(name)));
}

export function isOff({ mode, settings, project }: SwitchInputs): boolean {
	return mode === "off" || isDisabled(project, settings);
}

export function resolveSwitches(inputs: SwitchInputs): Switches {
	const { mode, settings, paused, unattended } = inputs;
	const on = !isOff(inputs);
	const write = on && mode !== "read" && !paused && !inputs.settingsUnreadable;
	return { inject: on && settings.inject, review: write && settings.autoReflect && !unattended, write };
}
