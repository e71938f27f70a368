import type { Session } from "../core/session.ts";
import type { Transcript } from "./transcript.ts";

/** A part of the extension that follows the running session. Each is made anew for every session. */
export abstract class Feature {
	protected readonly session: Session;
	protected readonly transcript: Transcript;

	constructor(session: Session, transcript: Transcript) {
		this.session = session;
		this.transcript = transcript;
	}

	/** Adds its hooks. It is not called where PI_HINDSIGHT is off. */
	abstract register(): void;
}
