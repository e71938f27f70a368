import { mark } from "../core/marks.ts";
import type { Session } from "../core/session.ts";
import type { Transcript } from "./transcript.ts";

/** Marks turns as private before they begin. It is all that runs under PI_HINDSIGHT=off. */
export function registerPrivacy(session: Session, transcript: Transcript): void {
	const update = (): void => {
		const isPrivate = session.mode === "off" || session.unattended || !session.switches.write;
		if (transcript.isPrivate !== isPrivate) mark(session.pi, "hindsight-privacy", { private: isPrivate });
	};
	// Pi stores a message after this event, so the mark comes first.
	session.on("message_end", update);
	session.on("user_bash", () => {
		session.reloadSettings();
		update();
	});
}
