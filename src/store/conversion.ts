/** Converts the store's files from a legacy encoding to UTF-8, and keeps the originals. */

import { basename, dirname, join } from "node:path";
import { describe } from "../base/errors.ts";
import { fileVersion, readBytes, replaceFile, requireWritable } from "../base/files.ts";
import { decodeLegacy } from "../base/legacy-encodings.ts";
import { withFolderLock } from "../base/lock.ts";
import { hash } from "../base/strings.ts";
import { FILES } from "./entry.ts";

const TEXT_FILES = [...FILES, "config.json", "REVIEW.md", "INSTRUCTIONS.md"];

/** Gives the notice for the user, or nothing if the file needs no conversion or is no longer at `version`. */
async function convert(path: string, version: string): Promise<string | undefined> {
	const bytes = readBytes(path);
	const legacy = bytes && decodeLegacy(bytes);
	if (!legacy) return undefined;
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
		if (!converted) return undefined;
		return `Converted ${path} from ${encoding} to UTF-8. The original is ${backup}. If the text looks wrong, open the original in its own encoding and save it over the file as UTF-8.`;
	} catch (error) {
		return `${path} is read as ${encoding}, and cannot be changed until it is UTF-8. ${describe(error)}`;
	}
}

/** Gives a notice about each file. `checked` has the version at which each was last looked at. It never throws. */
export async function convertLegacyEncodings(folder: string, checked: Map<string, string>): Promise<string[]> {
	const notices: string[] = [];
	for (const path of TEXT_FILES.map((file) => join(folder, file))) {
		try {
			const version = fileVersion(path);
			if (checked.get(path) === version) continue;
			checked.set(path, version);
			const notice = await convert(path, version);
			if (notice) notices.push(notice);
		} catch {
			// A file that cannot be read is reported by the code that needs it.
		}
	}
	return notices;
}
