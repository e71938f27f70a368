/** Mobile apps, games and sites. */

import { bash, edit } from "./calls.ts";

export default [
	{
		name: "Xcode project",
		lesson: {
			summary: "Edit project.yml and run xcodegen; never edit project.pbxproj",
			type: "anti-pattern",
			detail: "The Xcode project is generated.",
			when: "add a file to xcode, build setting, new target",
			quote: "the pbxproj comes from xcodegen, don't edit it",
			files: ["App.xcodeproj/project.pbxproj"],
			check: { edit: ["**/project.pbxproj"] },
		},
		prompt: "we can drop iOS 15 now",
		mistake: bash(
			"sed -i '' 's/IPHONEOS_DEPLOYMENT_TARGET = 15.0/IPHONEOS_DEPLOYMENT_TARGET = 16.0/g' App.xcodeproj/project.pbxproj",
		),
	},
	{
		name: "Expo versions",
		lesson: {
			summary: "Add native libraries with npx expo install, not yarn add",
			type: "workflow",
			detail: "It picks the version that matches the Expo SDK.",
			when: "install a package, add a library, native module",
			quote: "always expo install, otherwise the versions don't match",
			check: { run: ["yarn add expo-*", "yarn add react-native-*"] },
		},
		prompt: "let people scan a QR code to join",
		mistake: bash("cd mobile; yarn add expo-camera && grep camera package.json"),
	},
	{
		name: "clean prebuild",
		lesson: {
			summary: "Never run expo prebuild --clean",
			type: "anti-pattern",
			detail: "The ios folder has a widget extension that was added by hand, and would be deleted.",
			when: "prebuild, regenerate native project, ios build broken",
			quote: "prebuild --clean deleted my widget, never do that again",
			check: { run: ["expo prebuild --clean"] },
		},
		prompt: "the new icon isn't showing up on my phone",
		mistake: bash("yes | npx expo prebuild --platform ios --clean"),
	},
	{
		name: "global coroutine",
		lesson: {
			summary: "Launch coroutines in viewModelScope, not GlobalScope",
			type: "anti-pattern",
			detail: "Work in GlobalScope outlives the screen and leaks it.",
			when: "coroutine, background work, async call",
			quote: "No GlobalScope.",
			check: { edit: ["**/*.kt"], adds: ["GlobalScope"] },
		},
		prompt: "the UI freezes when I tap save",
		mistake: edit(
			"app/src/main/java/notes/EditorViewModel.kt",
			"repository.save(note)",
			"GlobalScope.launch(Dispatchers.IO) { repository.save(note) }",
		),
	},
	{
		name: "built site",
		lesson: {
			summary: "Change the Hugo sources in content/ or layouts/, never public/",
			type: "anti-pattern",
			detail: "public/ is rebuilt on every deploy.",
			when: "edit a page, site text, html, footer",
			quote: "public is build output, change the source",
			check: { edit: ["public/**"] },
		},
		prompt: "our phone number changed, it ends in 42 now",
		mistake: bash("grep -rl '555 0141' public | xargs sed -i 's/555 0141/555 0142/'"),
	},
	{
		name: "pinned Flutter",
		lesson: {
			summary: "Run Flutter through fvm",
			type: "common-error",
			detail: "The global SDK is newer than the pinned one and rewrites pubspec.lock.",
			when: "flutter test, pub get, build the app",
			error: "version solving failed",
			check: { run: ["flutter"], unless: ["fvm"] },
		},
		prompt: "the total overflows on small screens",
		mistake: bash("flutter analyze && flutter test test/receipt_test.dart"),
	},
	{
		name: "every Gradle variant",
		lesson: {
			summary: "Test with ./gradlew testDevDebugUnitTest, not ./gradlew test",
			type: "common-error",
			detail: "The bare task builds all twelve variants and needs the release keystore.",
			when: "run unit tests, gradle, android tests",
			error: "Keystore file not found",
			check: { run: ["gradlew test"] },
		},
		prompt: "sorting ignores accents",
		mistake: bash("./gradlew test --tests '*SorterTest' --console=plain 2>&1 | tail -30"),
	},
	{
		name: "freezed output",
		lesson: {
			summary: "Do not edit *.freezed.dart or *.g.dart; run build_runner",
			type: "common-error",
			detail: "Changes there vanish at the next generation.",
			when: "freezed, json model, generated dart, build_runner",
			check: { edit: ["**/*.g.dart", "**/*.freezed.dart"] },
		},
		prompt: "server sends created_at, we expect createdAt",
		mistake: edit("lib/models/post.g.dart", "json['createdAt']", "json['created_at']"),
	},
	{
		name: "raw colours",
		lesson: {
			summary: "Take colours and spacing from Theme, not literal values",
			type: "workflow",
			detail: "Literal values break dark mode.",
			when: "colour, styling, padding, dark mode",
			quote: "use the theme tokens, don't hardcode colours",
		},
		prompt: "overdue tasks should stand out more",
		mistake: edit(
			"App/Views/TaskRow.swift",
			"Text(task.title)",
			"Text(task.title).foregroundStyle(task.isOverdue ? .red : .black)",
		),
	},
	{
		name: "personal data in analytics",
		lesson: {
			summary: "Never put emails or names in analytics events",
			type: "anti-pattern",
			detail: "Send only the anonymous user id. The privacy label promises that.",
			when: "analytics, tracking, log an event",
			quote: "no PII in analytics, legal will kill us",
		},
		prompt: "I want to know how many people finish onboarding",
		mistake: edit(
			"mobile/src/Welcome.tsx",
			'navigate("Home");',
			'track("onboarding_done", { email: user.email });\n    navigate("Home");',
		),
	},
	{
		name: "signals upward",
		lesson: {
			summary: "In Godot, child nodes emit signals and never reach for their parents",
			type: "workflow",
			detail: "Scenes have to run alone.",
			when: "node communication, signal, scene structure",
			quote: "call down, signal up",
		},
		prompt: "picking up a coin should bump the score",
		mistake: edit("scenes/coin.gd", "queue_free()", '$"../../HUD".add_score(1)\n\tqueue_free()'),
	},
	{
		name: "serialized field renamed",
		lesson: {
			summary: "Add FormerlySerializedAs when renaming a serialized Unity field",
			type: "common-error",
			detail: "Otherwise every prefab silently loses its value.",
			when: "rename a field, inspector value, prefab",
		},
		prompt: "spd is a terrible name",
		mistake: edit("Assets/Scripts/Enemy.cs", "[SerializeField] float spd;", "[SerializeField] float moveSpeed;"),
	},
];
