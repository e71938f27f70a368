/** Notebooks in the user's Pi. The rest of their code is loaded only once a notebook is open. */

import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { realTarget } from "../base/files.ts";
import { lazily } from "../base/package.ts";
import { isOff } from "../core/switches.ts";
import { Feature } from "../transcript/feature.ts";
import type { JournalFields } from "./journal.ts";
import { type Notebook, type NotebookRoots, openNotebooks } from "./layouts.ts";
import type { Notekeeper } from "./notekeeper.ts";

export class Notebooks extends Feature {
	#keeper?: Notekeeper;

	register(): void {
		const { session } = this;
		session.on("before_agent_start", async () => (await this.open())?.runBegins());
		session.on("agent_settled", () => this.active?.runEnds());
		session.on("tool_result", ({ isError, toolName }) => {
			if (!isError) this.active?.toolWorked(toolName);
		});
	}

	get place(): NotebookRoots {
		const { ctx, project, settings } = this.session;
		const { workbuddyDir } = settings;
		return {
			cwd: realTarget(ctx.cwd),
			root: project.root,
			agentDir: getAgentDir(),
			workbuddyDir,
			trusted: ctx.isProjectTrusted(),
		};
	}

	get active(): Notekeeper | undefined {
		return this.#keeper?.books.length ? this.#keeper : undefined;
	}

	/** Looks again at which notebooks are open. Undefined when none is. */
	async open(): Promise<Notekeeper | undefined> {
		const { session } = this;
		let books: Notebook[] = [];
		await session.inBackground(() => {
			if (!isOff(session)) books = openNotebooks(this.place);
		});
		if (books.length > 0 && !this.#keeper) {
			const { Notekeeper } = await lazily(() => import("./notekeeper.ts"));
			const { notesTool } = await lazily(() => import("./notes-tool.ts"));
			this.#keeper = new Notekeeper(session, this.place);
			session.addTool(notesTool(this.#keeper, this.transcript));
		}
		if (this.#keeper) Object.assign(this.#keeper, { books, place: this.place });
		return this.active;
	}

	search(query: string, limit: number): string[] {
		return this.active?.find(query, limit) ?? [];
	}

	/** What a review job carries. `mayAsk` says whether the user can be asked a question now. */
	async jobFields(mayAsk: boolean): Promise<JournalFields> {
		return (await (await this.open())?.forJob(mayAsk)) ?? {};
	}
}
