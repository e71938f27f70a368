/** Converts a file of the store from a legacy encoding to UTF-8, and keeps the original. */

import { basename, dirname, join } from "node:path";
import { describe } from "../base/errors.ts";
import { fileVersion, replaceFile, requireWritable } from "../base/files.ts";
import { decodeLegacy } from "../base/legacy-encodings.ts";
import { withFolderLock } from "../base/lock.ts";
import { hash } from "../base/strings.ts";

/** Gives the notice for the user, or nothing if the bytes are not text or the file is no longer at `version`. */
export async function convertToUtf8(path: string, bytes: Buffer, version: string): Promise<string[]> {
	const legacy = decodeLegacy(bytes);
	if (!legacy) return [];
	const { encoding, text } = legacy;
	const folder = dirname(path);
	// The name comes from the content, so a second attempt adds no copy and no other backup is overwritten.
	const backup = join(folder, "backups", `${basename(path)}.${hash(text)}.${encoding}`);
	try {
		requireWritable(path);
		const converted = await withFolderLock(folder, () => {
			replaceFile(backup, bytes, fileVersion(backup));
			return replaceFile(path, text, version);
		});
		if (!converted) return [];
		return [
			`Converted ${path} from ${encoding} to UTF-8. The original is ${backup}. If the text looks wrong, open the original in its own encoding and save it over the file as UTF-8.`,
		];
	} catch (error) {
		return [`${path} is read as ${encoding}, and cannot be changed until it is UTF-8. ${describe(error)}`];
	}
}
