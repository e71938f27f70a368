/** Passes the reviewer's requests and their answers through a folder, so that any model can answer them. */

import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { write } from "../../test/support/sandbox.ts";
import { textOf } from "../../test/support/scripted-model.ts";
import { replaceIn } from "./player.ts";

const README = `# How to answer

Each \`NAME.request.md\` is one request to a model. It names the file that holds its system prompt and tools, and then
gives the conversation. Answer as that model would, from those two files alone, and write the answer to
\`NAME.answer.json\` beside the request. A request is open while it has no answer.

An answer has \`text\`, \`calls\` or both:

    {"text": "What you say."}
    {"calls": [{"name": "a_tool", "arguments": {"a_parameter": "its value"}}]}

The results of your calls may come back in a further request, which repeats the conversation so far.
`;
const STEADY_HOME = "/home/user";

export const hashOf = (text) => createHash("sha256").update(text).digest("hex").slice(0, 8);

function describeMessage({ role, content, tool_calls: calls = [] }) {
	const spell = (args) => (typeof args === "string" ? args : JSON.stringify(args));
	const lines = calls.map((call) => `Call: ${call.function.name} ${spell(call.function.arguments)}`);
	return [`======== ${role} ========`, textOf(content), ...lines].filter(Boolean).join("\n\n");
}

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

function faultOf(answer) {
	if (!isObject(answer)) return "it is not a JSON object";
	const { text, calls = [], ...others } = answer;
	if (Object.keys(others).length > 0) return `it has the unknown key "${Object.keys(others)[0]}"`;
	if (text !== undefined && typeof text !== "string") return '"text" is not a string';
	if (!Array.isArray(calls)) return '"calls" is not a list';
	if (!text && calls.length === 0) return 'it has neither "text" nor "calls"';
	const index = calls.findIndex((call) => typeof call?.name !== "string" || !isObject(call.arguments));
	return index < 0 ? undefined : `call ${index + 1} needs a "name" and an object of "arguments"`;
}

export class Exchange {
	constructor(folder) {
		this.folder = folder;
	}

	requestPath(name) {
		return join(this.folder, `${name}.request.md`);
	}

	answerPath(name) {
		return join(this.folder, `${name}.answer.json`);
	}

	explain() {
		write(join(this.folder, "README.md"), README);
	}

	writeRequest(name, { messages: [system, ...messages], tools = [] }) {
		const schemas = tools.map((tool) => JSON.stringify(tool.function, undefined, 1));
		const setup = `${describeMessage(system)}\n\n======== tools ========\n\n${schemas.join("\n\n")}\n`;
		const setupName = `system-${hashOf(setup)}.md`;
		write(join(this.folder, setupName), setup);
		const parts = [`The system prompt and the tools are in ${setupName}.`, ...messages.map(describeMessage)];
		write(this.requestPath(name), `${parts.join("\n\n")}\n`);
	}

	/** As the scripted model takes it. Undefined while there is none. */
	readAnswer(name) {
		const path = this.answerPath(name);
		if (!existsSync(path)) return undefined;
		const malformed = (fault) => new Error(`${path} is no answer: ${fault}. Mend it as README.md beside it says.`);
		let answer = null;
		try {
			answer = JSON.parse(new TextDecoder().decode(readFileSync(path)));
		} catch (error) {
			throw malformed(error.message);
		}
		const fault = faultOf(answer);
		if (fault) throw malformed(fault);
		const calls = answer.calls?.map((call) => ({ name: call.name, args: call.arguments }));
		return { text: answer.text, calls: calls?.length > 0 ? calls : undefined };
	}
}

/**
 * The throwaway home and the ids of new lessons differ from run to run. The files show steady names in their place, so
 * that an answer to one run's request still fits the next run.
 */
export class SteadyNames {
	#store;
	#names;

	constructor(box) {
		this.#store = box.store;
		this.#names = new Map([[box.home, STEADY_HOME], ...box.store.live().map(({ id }) => [id, id])]);
	}

	toFile(request) {
		for (const { id } of this.#store.live()) {
			if (!this.#names.has(id)) this.#names.set(id, `${id.split("_")[0]}_${hashOf(`new ${this.#names.size}`)}`);
		}
		return [...this.#names].reduce((value, [real, steady]) => replaceIn(value, real, steady), request);
	}

	fromFile(answer) {
		return [...this.#names].reduce((value, [real, steady]) => replaceIn(value, steady, real), answer);
	}
}
