/** Keeps a purged lesson from coming back through the session that it was learned in. Only its hash is known. */

import { hash } from "../base/strings.ts";
import { purgeMatcher } from "../learn/purge-hash.ts";
import type { Store } from "../store/store.ts";

/** A sentence, without the list mark before it. */
const SENTENCE = /[^\s*>#.!?。！？-](?:[^\n.!?。！？]|[.!?](?=\S))*/g;
const LONGEST_SUMMARY = 400;

export interface Purged {
	/** Changes with every purge. */
	edition: string;
	erase(text: string): string;
}

export function purgedIn(store: Store): Purged {
	const hashes = store.entries("ARCHIVE.md").flatMap((entry) => entry.hash ?? []);
	const erase = (sentence: string): string =>
		sentence.length <= LONGEST_SUMMARY && hashes.some(purgeMatcher(sentence)) ? "(purged)" : sentence;
	return { edition: hash(hashes.join()), erase: (text) => (hashes.length > 0 ? text.replace(SENTENCE, erase) : text) };
}
