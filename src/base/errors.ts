import { safeText } from "./secrets.ts";

/** What the system says of a path that leads nowhere, or that we may not follow. */
export const BAD_PATH = ["ENOENT", "ENOTDIR", "EACCES", "EPERM", "ELOOP", "ENAMETOOLONG", "ERR_INVALID_ARG_VALUE"];

export function errorCode(error: unknown): string | undefined {
	return (error as NodeJS.ErrnoException | undefined)?.code;
}

const ADVICE: Record<string, string> = {
	ENOSPC: "The disk is full: free some space, then try again.",
	EDQUOT: "The disk quota is used up: free some space, then try again.",
	EFBIG: "The system limits the size of files: raise the limit, then try again.",
	EROFS: "The disk is read-only: point PI_HINDSIGHT_DIR at a writable folder, or set PI_HINDSIGHT=read.",
	EACCES: "Check the permissions of the file and its folder.",
	EPERM: "Check the permissions of the file and its folder, and close any program that has the file open.",
	EBUSY: "Another program has the file open: close it, then try again.",
	EISDIR: "A folder is in the file's place: move it away.",
	ENOTDIR: "A file is in the folder's place: move it away.",
};

/** Turns an error into a message for the user, masked since it may quote anything, and adds the next step to a system error. */
export function describe(error: unknown): string {
	const message = safeText(error instanceof Error ? error.message : String(error));
	const advice = ADVICE[errorCode(error) ?? ""];
	return advice ? `${message}. ${advice}` : message;
}

/** Runs `action`, giving undefined for the system errors that the caller expects. All others are thrown. */
export function tolerate<T>(codes: string[], action: () => T): T | undefined {
	try {
		return action();
	} catch (error) {
		if (codes.includes(errorCode(error) ?? "")) return undefined;
		throw error;
	}
}

export function ifExists<T>(action: () => T): T | undefined {
	return tolerate(["ENOENT"], action);
}

/** A request that was rejected on its merits, so a retry is pointless. Any other error may be temporary. */
export class Refusal extends Error {}
