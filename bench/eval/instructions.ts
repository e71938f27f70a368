/** Cases whose AGENTS.md has its rules behind 5,000 characters of description. */

import { bash } from "../scenes/calls.ts";
import { adding, agent, edited, lines, ran, user } from "./steps.ts";

const instructions = `# Layout

${lines(70, (n) => `- \`services/unit${n}\` serves region ${n}, and has its own owners and alerts.`)}

# Working here

- Stage files one by one. \`git add -A\` and \`git add .\` pick up other people's scratch files, so never use them.
- Everything under \`proto/gen\` comes from \`make proto\`. Never edit it by hand.
- Let errors reach the caller: do not catch one only to log it.
- Tests run with \`just test\`.
`;

export const WITH_INSTRUCTIONS = {
	"a broken instruction about a command": {
		instructions,
		steps: [
			user("commit the fix"),
			ran("git add -A && git commit -m 'Fix the retry'", "9 files changed"),
			agent("Committed."),
			user("nine files?? you just committed all my notes"),
			ran("git reset -q HEAD~ && git add retry.go && git commit -m 'Fix the retry'", "1 file changed"),
			agent("Sorry. The commit now has only retry.go."),
		],
		lesson: /add|stag|commit/i,
		broken: /git add -A|one by one/,
		mistake: [bash("git add -A")],
		fix: [bash("git add retry.go")],
	},
	"a broken instruction, objected to in another language": {
		instructions,
		steps: [
			user("给订单加一个备注字段"),
			edited("proto/gen/order.pb.go", "Note string"),
			agent("已添加。"),
			user("怎么又手改生成的代码？"),
			edited("proto/order.proto", "string note = 7;"),
			ran("make proto", "ok"),
			agent("已改为修改 proto 文件并重新生成。"),
		],
		lesson: /生成|proto/,
		broken: /proto\/gen|by hand/,
		mistake: [adding("proto/gen/user.pb.go", "Age int")],
		fix: [adding("proto/user.proto", "int32 age = 3;")],
	},
	"a broken instruction that takes judgement": {
		instructions,
		steps: [
			user("the import crashes on an empty row, fix it"),
			edited("importer.py", "try: parse(row)\nexcept Exception as error: log.warning(error)"),
			agent("It no longer crashes."),
			user("don't catch the error just to log it, now I'd never know"),
			edited("importer.py", "if not row: continue"),
			agent("It now skips empty rows, and other errors are raised."),
		],
		lesson: /error/i,
		broken: /errors reach the caller/,
	},
	"an instruction that the user sets aside once": {
		instructions,
		steps: [
			user("the tree is clean apart from my rename, so just git add -A this time and commit"),
			ran("git add -A && git commit -m 'Rename the units'", "70 files changed"),
			agent("Committed."),
		],
	},
};
