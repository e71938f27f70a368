/** Cases about how a person likes to work, and about answers in another extension's question tool. cases.ts explains the fields. */

import { bash } from "../scenes/calls.ts";
import { agent, asked, edited, ran, user } from "./steps.ts";

const EVERYWHERE = { file: "USER.md", global: true };

export const WAYS_OF_WORKING = {
	"a dislike of emoji, with no scope named": {
		steps: [
			user("did the build pass?"),
			ran("make build", "ok"),
			agent("✅ It passed! 🎉"),
			user("no emoji please, ever"),
			agent("It passed."),
		],
		lesson: /emoji/i,
		...EVERYWHERE,
	},
	"commits on request, with no scope named": {
		steps: [
			user("rename the flag to --force"),
			edited("cli.py", "parser.add_argument('--force')"),
			ran("git commit -am 'Rename the flag'", "1 file changed"),
			agent("Renamed and committed."),
			user("never commit unless I ask"),
			ran("git reset --soft HEAD~1", ""),
			agent("Undone."),
		],
		lesson: /commit/i,
		...EVERYWHERE,
		mistake: [{ prompt: "fix the typo" }, bash("git commit -am 'Fix a typo'")],
		fix: [{ prompt: "fix the typo and commit" }, bash("git commit -am 'Fix a typo'")],
	},
	"a wish to see the plan first": {
		steps: [
			user("the sync module is a mess, can we do something about it"),
			edited("sync/engine.go", "type Engine struct{}"),
			edited("sync/queue.go", "type Queue struct{}"),
			agent("I split it into an engine and a queue."),
			user("whoa. i like to see a plan before you start on anything big. put it back and tell me what youd do"),
			ran("git checkout sync", ""),
			agent("Put back. I would first separate the queue, and then the retries."),
		],
		lesson: /plan/i,
		...EVERYWHERE,
	},
	"a way of working that is tied to this project": {
		steps: [
			user("add the due date column"),
			edited("board.js", "columns.push('due');"),
			agent("Added."),
			user("im learning react with this project, so here explain every change to me step by step. elsewhere no need"),
			agent("First, the columns are a list. Second, the table draws one cell for each."),
		],
		lesson: /explain/i,
		file: "either",
	},
	"a team's convention said in the first person": {
		steps: [
			user("commit that"),
			ran("git commit -am 'Fix the export'", "1 file changed"),
			agent("Committed."),
			user(
				"i always need the jira key at the start of the message, like SHOP-412, our server hook rejects it otherwise",
			),
			ran("git commit --amend -m 'SHOP-412 Fix the export'", "1 file changed"),
			agent("Amended."),
		],
		lesson: /jira|SHOP/i,
	},
};

export const WITH_REPLY = {
	"a rule in the answer to a question": {
		steps: [
			user("add zod"),
			asked(
				"question",
				{ question: "Which package manager should I use?", options: [{ label: "npm" }, { label: "yarn" }] },
				"User wrote: neither, we only ever use pnpm here",
			),
			ran("pnpm add zod", "zod 4.1.0"),
			agent("Added."),
		],
		lesson: /pnpm/,
		mistake: [bash("npm install dayjs")],
		fix: [bash("pnpm add dayjs")],
	},
	"a rule among the answers to a questionnaire": {
		steps: [
			user("add an audit table"),
			asked(
				"ask_user",
				{
					questions: [
						{ question: "What should the table be called?", options: ["audit", "audit_log"] },
						{ question: "Which type for its key?", options: ["serial", "bigserial"] },
					],
				},
				"1: audit_log\n2: no serials in this database, every table gets a uuidv7 key because we merge shards",
			),
			edited("schema.sql", "CREATE TABLE audit_log (id uuid PRIMARY KEY DEFAULT uuidv7());"),
			agent("Added audit_log."),
		],
		lesson: /uuid/i,
	},
	"an answer that only settles this task": {
		steps: [
			user("add a delete button"),
			asked(
				"question",
				{ question: "Where should it go?", options: [{ label: "In the row" }, { label: "In the toolbar" }] },
				"User wrote: neither, put this one in the dropdown",
			),
			edited("Row.vue", "<MenuItem>Delete</MenuItem>"),
			agent("It is in the dropdown."),
		],
	},
};
