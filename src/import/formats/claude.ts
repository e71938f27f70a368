/** A memory of Claude Code: one fact to a file, described by its front matter. */

import type { Document } from "yaml";
import { parseBoolean } from "../../base/settings.ts";
import { oneLine } from "../../base/strings.ts";
import type { Fact } from "../fact.ts";

/** These hold what the user said about themselves or about the agent's work. */
const FROM_USER = ["user", "feedback", "pinned"];

export function readClaudeMemory(frontMatter: string, document: Document, body: string): Fact | undefined {
	const field = (key: string): string | undefined => {
		// A description with a colon in it is not YAML, and Claude Code writes those.
		const line = new RegExp(`^[^\\S\\n]*${key}:[^\\S\\n]*(.+)`, "im").exec(frontMatter)?.[1];
		const parsed = document.errors.length === 0 ? (document.get(key) ?? document.getIn(["metadata", key])) : undefined;
		return typeof parsed === "string" ? oneLine(parsed) : line?.trim().replace(/^(["'])(.*)\1$/, "$2");
	};
	const [name, description, kind] = [field("name"), field("description"), field("type")?.toLowerCase()];
	if (!name || !(description || kind)) return undefined;
	const isFromUser = FROM_USER.includes(kind ?? "") || parseBoolean(field("pinned") ?? "");
	return {
		summary: description || name,
		detail: body.trim(),
		type: isFromUser ? "preference" : "effective-strategy",
		when: name.replace(/[_-]+/g, " "),
		line: 1,
	};
}
