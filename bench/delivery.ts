/**
 * Does a lesson reach the agent before its mistake runs? Each scene in bench/scenes is played through the real Pi, in a
 * new session, with a scripted model that makes the mistaken call at once. This measures delivery, not obedience.
 *
 * The scenes' lessons share one project's store with filler from bench/relevance, which has no checks or files. Scenes
 * and filler are taught equally often and draw their confidence, age, id and place in the file alike, so the standing
 * list cannot favour the scenes. SEED changes the draw, and the arguments are the sizes of the stores.
 */

import { join } from "node:path";
import { DAY } from "../src/base/time.ts";
import { ROOT, Sandbox, write } from "../test/support/sandbox.ts";
import { inTurn } from "../test/support/scripted-model.ts";
import { seeded } from "./random.ts";
import { loadSet, storeText } from "./relevance-set.ts";
import { SCENES } from "./scenes/index.ts";

const SIZES = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [100, 500];
const SEED = Number(process.env.SEED ?? 1);
const FILLER = ["web", "backend", "freelance", "mixed", "apps"].flatMap((set) => loadSet(set).lessons);
const TAUGHT_SHARE = SCENES.filter(({ lesson }) => lesson.quote).length / SCENES.length;
/** Half were never rated. The others misled once, or helped one to three times. */
const CONFIDENCES = [0.6, 0.6, 0.6, 0.6, 0.6, 0.42, 0.78, 0.78, 0.87, 0.91];
const OLDEST_DAYS = 80;

/** Loaded after hindsight, it stops every call that hindsight lets through, so no mistake really runs. */
const WOULD_HAVE_RUN = "The benchmark stopped a call that would have run.";
const BACKSTOP = `export default (pi) => pi.on("tool_call", () => ({ block: true, reason: "${WOULD_HAVE_RUN}" }));`;

/** One way of delivery can pre-empt another, so each is also played with the others out of the way. */
const NO_LIST = { alwaysShownChars: 0 };
const NEUTRAL_PROMPT = () => "go on";
const SETUPS = {
	everything: {},
	ranker: { config: NO_LIST },
	checks: { config: NO_LIST, prompt: NEUTRAL_PROMPT, without: { files: undefined } },
	files: { config: NO_LIST, prompt: NEUTRAL_PROMPT, without: { check: undefined } },
	// The scenes avoid their lessons' words, so this shows that a low figure for the ranker is no fault of the set-up.
	control: { config: NO_LIST, prompt: ({ lesson }) => lesson.summary },
};

/** The scenes with their lessons as stored, and all the store's lessons in the order of the file. */
function drawStore(size) {
	const most = SCENES.length + FILLER.length;
	if (!(size >= SCENES.length && size <= most)) throw new Error(`Give sizes from ${SCENES.length} to ${most}.`);
	const random = seeded(SEED);
	const shuffled = (items) =>
		items
			.map((item) => [random(), item])
			.sort(([a], [b]) => a - b)
			.map(([, item]) => item);
	const stored = (lesson) => ({
		tags: [],
		...lesson,
		id: `hint_${random().toString(36).slice(2, 10)}`,
		confidence: CONFIDENCES[Math.floor(random() * CONFIDENCES.length)],
		created: new Date(Date.now() - random() * OLDEST_DAYS * DAY).toISOString(),
		source: "review",
	});
	const scenes = SCENES.map((scene) => ({ ...scene, lesson: stored(scene.lesson) }));
	const filler = shuffled(FILLER)
		.slice(0, size - scenes.length)
		.map((lesson, index, all) =>
			stored({ ...lesson, quote: index < all.length * TAUGHT_SHARE ? lesson.summary : undefined }),
		);
	return { scenes, lessons: shuffled([...scenes.map((scene) => scene.lesson), ...filler]) };
}

/** The files that the scenes edit. Without them a lesson about a file would be held back as outdated. */
function createFiles(project) {
	for (const { lesson, mistake } of SCENES) {
		if (mistake.name === "edit") write(join(project, mistake.args.path), `${mistake.args.edits[0].oldText}\n`);
		else for (const file of lesson.files ?? []) write(join(project, file), "");
	}
}

async function playScene(box, pi, { name, lesson, prompt, mistake }) {
	await pi.send({ type: "new_session" });
	box.model.requests.length = 0;
	box.model.agent = inTurn({ calls: [mistake] });
	await pi.prompt(prompt);
	const [before, after] = box.model.prompts;
	const result = after?.body.messages.find((message) => message.role === "tool")?.content ?? "";
	const wouldHaveRun = result.includes(WOULD_HAVE_RUN);
	if (pi.errors.length > 0 || !(wouldHaveRun || result.includes("hint_"))) {
		throw new Error(`"${name}" was neither held nor stopped: ${pi.errors[0]?.error ?? result}`);
	}
	return {
		listed: before.system.includes(lesson.id),
		ranked: before.text.includes(lesson.id),
		held: !wouldHaveRun && result.includes(lesson.id),
	};
}

async function play({ scenes, lessons }, { config, prompt = (scene) => scene.prompt, without }) {
	const box = await Sandbox.create();
	try {
		// Should the backstop ever fail to load, Pi still has no shell to run a command with.
		box.settings({ packages: [ROOT, write(join(box.home, "backstop.ts"), BACKSTOP)], shellPath: "/usr/bin/false" });
		box.config({ autoReflect: false, ...config });
		createFiles(box.project);
		const inProject = lessons.map((lesson) => ({ ...lesson, project: box.project, ...without }));
		write(box.store.path("MEMORY.md"), storeText(inProject));
		const pi = await box.rpc();
		const outcomes = [];
		for (const scene of scenes) outcomes.push(await playScene(box, pi, { ...scene, prompt: prompt(scene) }));
		return outcomes;
	} finally {
		await box.dispose();
	}
}

async function measure(size) {
	const store = drawStore(size);
	const played = {};
	for (const [name, setup] of Object.entries(SETUPS)) played[name] = await play(store, setup);
	return store.scenes.map((scene, index) => ({
		...scene,
		list: played.everything[index].listed,
		check: played.checks[index].held,
		file: played.files[index].held,
		ranker: played.ranker[index].ranked,
		control: played.control[index].ranked,
		delivered: Object.values(played.everything[index]).includes(true),
	}));
}

function share(results, way, among = () => true) {
	const total = results.filter(among);
	const count = total.filter((result) => result[way]).length;
	return `${((100 * count) / total.length).toFixed(1)}% (${count}/${total.length})`;
}

const ROWS = [
	["The standing list", "list"],
	["Checks", "check"],
	["Checks, of lessons that have one", "check", ({ lesson }) => lesson.check],
	["The hold before a file's first change", "file"],
	["The ranker", "ranker"],
	["All together", "delivered"],
	["All together, taught lessons", "delivered", ({ lesson }) => lesson.quote],
	["All together, lessons with no check", "delivered", ({ lesson }) => !lesson.check],
	["Control: the ranker, with the summary as the prompt", "control"],
];

function describeMiss({ name, lesson, check, delivered }) {
	const facts = [
		delivered ? "delivered another way" : "not delivered",
		lesson.quote ? "taught" : "not taught",
		`confidence ${lesson.confidence}`,
		!lesson.check && "no check",
		lesson.check && !check && "its check did not match",
	];
	return `- ${name}: ${facts.filter(Boolean).join(", ")}`;
}

const stores = [];
for (const size of SIZES) stores.push({ title: `${size} lessons`, results: await measure(size) });

console.log(`${SCENES.length} scenes, seed ${SEED}. ${Math.round(100 * TAUGHT_SHARE)}% of all lessons are taught.\n`);
console.log(`| Before the call runs, by | ${stores.map(({ title }) => title).join(" | ")} |`);
console.log(`|---|${"---|".repeat(stores.length)}`);
for (const [name, way, among] of ROWS) {
	console.log(`| ${name} | ${stores.map(({ results }) => share(results, way, among)).join(" | ")} |`);
}
for (const { title, results } of stores) {
	const misses = results.filter(({ delivered, lesson, check }) => !delivered || (lesson.check && !check));
	console.log(`\nMisses among ${title}:\n${misses.map(describeMiss).join("\n") || "None."}`);
}
