/**
 * Takes a case one step further through a folder of requests and answers. A case is played from its start each time,
 * with the answers so far, until a request has none. Its files are named by a hash, which says nothing of the case.
 */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { readJson } from "../../src/base/files.ts";
import { write } from "../../test/support/sandbox.ts";
import { hashOf, SteadyNames } from "../replay/exchange.ts";
import { NOTHING } from "../replay/player.ts";
import { playCase } from "./play.ts";

export const keyOf = ({ name }) => hashOf(name);

/** Answers without calls all have the same effect, whatever they say. */
const effectOf = (answers) => JSON.stringify(answers.map(({ calls }) => calls ?? null));

export class BatchedCase {
	#exchange;
	#case;
	#answers = [];
	#outcomePath;

	constructor(exchange, testCase) {
		this.#exchange = exchange;
		this.#case = testCase;
		this.#outcomePath = join(exchange.folder, ".outcomes", `${keyOf(testCase)}.json`);
		for (let answer = this.#nextAnswer(); answer; answer = this.#nextAnswer()) this.#answers.push(answer);
	}

	#nextName() {
		return `${keyOf(this.#case)}-${this.#answers.length + 1}`;
	}

	#nextAnswer() {
		return this.#exchange.readAnswer(this.#nextName());
	}

	/** The outcome of an earlier run, unless an answer has changed since. */
	get outcome() {
		const kept = readJson(this.#outcomePath);
		return kept?.answers === effectOf(this.#answers) ? kept.outcome : undefined;
	}

	get isOpen() {
		return existsSync(this.#exchange.requestPath(this.#nextName()));
	}

	/** Gives the outcome, or undefined if it wrote a request that has no answer yet. */
	async play(player) {
		const names = new SteadyNames(player.box);
		const answers = [...this.#answers];
		let unanswered = 0;
		const outcome = await playCase(player, this.#case, (request) => {
			// Lessons get their steady names in the order in which requests meet them, so every request passes here.
			const steady = names.toFile(request);
			if (answers.length > 0) return names.fromFile(answers.shift());
			if (unanswered++ === 0) this.#exchange.writeRequest(this.#nextName(), steady);
			return NOTHING();
		});
		// A review can fail for reasons of the moment, so such a case is played again.
		if (outcome.failures.length === 0 && unanswered <= 1) {
			// The open request was played as answered without calls. If that is its answer, the case is finished already.
			const played = unanswered > 0 ? [...this.#answers, {}] : this.#answers;
			write(this.#outcomePath, { answers: effectOf(played), outcome });
		}
		return unanswered > 0 ? undefined : outcome;
	}
}
