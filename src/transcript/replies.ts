/** Tells the result of another extension's question tool, which is the user's reply, from other tools' output. */

import type { ToolResultMessage } from "@earendil-works/pi-ai";
import { READING_TOOLS, textOf } from "./turns.ts";

const ASKING = "(?:ask|question(?:s|naire)?|interview|clarif[a-z]+|elicit|prompt|input|feedback|followup)";
/** `questionnaire` and `web_ask_user` ask the user. `ask_oracle` and `deepwiki_ask_question` ask someone else. */
const ASKS_USER = new RegExp(`^${ASKING}+$|${ASKING}(?:the)?(?:user|human)|(?:user|human)${ASKING}`);
const REPORTS_REPLY = /^(?:.{1,40}: )?(?:the )?user(?:'s| has)? (?:answer|select|wrote|chose|repl|respon)/i;
const GIVES_FILES = [...READING_TOOLS, "bash", "powershell"];

/** These tools follow no standard, so any of three signs will do: the name, the details, or how the text begins. */
export function isReply({ toolName, details, content, isError }: ToolResultMessage): boolean {
	if (isError || GIVES_FILES.includes(toolName)) return false;
	const { question, questions, options, answers, cancelled } = (details ?? {}) as Record<string, unknown>;
	return (
		ASKS_USER.test(toolName.toLowerCase().replace(/[^a-z]/g, "")) ||
		((question ?? questions) !== undefined && (options ?? answers ?? cancelled) !== undefined) ||
		REPORTS_REPLY.test(textOf(content))
	);
}
