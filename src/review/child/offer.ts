/** A tool's description holds its instructions, so a review that cannot use the tool pays for neither. */

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Reviewer } from "./reviewer.ts";

const FOR_STORED_LESSONS = ["amend_lesson", "retire_lesson", "rate_pattern"];

/** Tools open the cached prefix. They therefore depend on the project having lessons, and not on this review's turns. */
export function offerUsableTools(pi: ExtensionAPI, reviewer: Reviewer): void {
	pi.on("input", () => {
		if (reviewer.catalog.entries().length > 0) return;
		pi.setActiveTools(pi.getActiveTools().filter((name) => !FOR_STORED_LESSONS.includes(name)));
	});
}
