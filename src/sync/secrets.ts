/** Keeps secrets out of the repository, whose history would hold them for good. */

import { Refusal } from "../base/errors.ts";
import { joinLines, printable } from "../base/strings.ts";
import { createEntryMask } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import { type Snapshot, type Sources, SYNCED_FILES } from "./snapshot.ts";

const LISTED = 10;

/** Throws if `outgoing` has a secret that the repository does not have already. It names the place, never the value. */
export function refuseSecrets(store: Store, local: Sources, outgoing: Snapshot, theirs: Snapshot): void {
	const mask = createEntryMask();
	const textsOf = ({ entries, texts }: Snapshot): string[] => [
		...entries.map(({ text }) => text),
		...Object.values(texts),
	];
	const known = new Set(textsOf(theirs));
	const knownLines = new Set([...known].flatMap((text) => printable(text).split("\n")));
	const secretLines = (text: string): string[] => {
		const harmless = new Set(mask(text).split("\n"));
		return printable(text)
			.split("\n")
			.filter((line) => !harmless.has(line) && !knownLines.has(line));
	};
	const found = new Set(textsOf(outgoing).flatMap((text) => (known.has(text) ? [] : secretLines(text))));
	if (found.size === 0) return;
	const places = SYNCED_FILES.flatMap((file) =>
		printable(local[file] ?? "")
			.split("\n")
			.flatMap((line, index) => (found.has(line) ? `  ${store.path(file)}:${index + 1}` : [])),
	);
	throw new Refusal(
		joinLines(
			"Nothing was sent or changed, because these lines seem to hold a secret:",
			places.slice(0, LISTED),
			places.length > LISTED && `  and ${places.length - LISTED} more`,
			"Put [secret] in its place, or erase the lesson with /forget --purge. Then sync again.",
		),
	);
}
