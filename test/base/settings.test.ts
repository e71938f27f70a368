import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { DEFAULTS, loadSettings, SETTING_KEYS, saveSettings, settingsPath } from "../../src/base/settings.ts";
import { resolveSwitches } from "../../src/core/switches.ts";
import { projectAt, tempFolder } from "../support/fixtures.ts";
import { write } from "../support/sandbox.ts";

function folderWith(content) {
	const folder = tempFolder();
	write(settingsPath(folder), content);
	return folder;
}

test("config.example.json lists every key with its default", () => {
	const example = JSON.parse(readFileSync("config.example.json", "utf8"));
	expect(example).toEqual(DEFAULTS);
	expect(Object.keys(example)).toEqual(SETTING_KEYS);
});

test.each([
	'\uFEFF{"autoReflect": false, "minConfidence": 0.5, "model": "m"}',
	'{\r\n// why\r\n"autoReflect": false, /* and */ "minConfidence": 0.5, "model": "m",\r\n}',
	'{" auto_reflect ": " False ", "MinConfidence": "50%", "model": " m ", "provider": null}',
	Buffer.from('\uFEFF{"autoReflect": "no", "minConfidence": "0,5", "model": "m"}', "utf16le"),
])("reads and changes %s", async (content) => {
	const folder = folderWith(content);
	const expected = { ...DEFAULTS, autoReflect: false, minConfidence: 0.5, model: "m" };
	expect(loadSettings(folder)).toEqual({ settings: expected, problems: [] });
	await saveSettings(folder, { autoReflect: true });
	expect(loadSettings(folder).settings).toEqual({ ...expected, autoReflect: true });
});

test("a bad value or key is named, and the other keys apply", () => {
	const { settings, problems } = loadSettings(folderWith('{"maxInjected": -1, "injct": true, "inject": false}'));
	expect(settings).toEqual({ ...DEFAULTS, inject: false });
	expect(problems).toEqual([
		expect.stringMatching(/config\.json: maxInjected must be .* not -1/),
		expect.stringContaining('"injct"'),
	]);
});

test.each([
	[{}, {}, "inject review write"],
	[{ mode: "off" }, {}, ""],
	[{}, { disabledProjects: ["git@Example.com:me/app.git"] }, ""],
	[{ mode: "read" }, {}, "inject"],
	[{ paused: true }, {}, "inject"],
	[{ unattended: true }, {}, "inject write"],
	[{}, { autoReflect: false }, "inject write"],
	[{}, { inject: false }, "review write"],
])("switches for %j %j", (situation, settings, expected) => {
	const project = projectAt("/app", "example.com/me/app");
	const switches = resolveSwitches({ mode: "on", project, settings: { ...DEFAULTS, ...settings }, ...situation });
	expect(
		Object.keys(switches)
			.filter((name) => switches[name])
			.join(" "),
	).toBe(expected);
});
