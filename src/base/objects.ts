/** A key that the object lacks is kept, as undefined, so that the result can clear it elsewhere. */
export function pick<T, Key extends keyof T>(object: T, keys: readonly Key[]): Pick<T, Key> {
	return Object.fromEntries(keys.map((key) => [key, object[key]])) as Pick<T, Key>;
}

/** Of the items with one key, the last stays, in the place of the first. */
export function lastOfEach<T>(items: readonly T[], keyOf: (item: T) => unknown): T[] {
	return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

/** The map's value for the key. It is computed and kept if the map has none. */
export function cached<Key, T>(
	map: { get(key: Key): T | undefined; set(key: Key, value: NoInfer<T>): unknown },
	key: Key,
	compute: () => NoInfer<T>,
): T {
	let value = map.get(key);
	if (value === undefined) {
		value = compute();
		map.set(key, value);
	}
	return value;
}
