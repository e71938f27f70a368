/** A key that the object lacks is kept, as undefined, so that the result can clear it elsewhere. */
export function pick<T, Key extends keyof T>(object: T, keys: readonly Key[]): Pick<T, Key> {
	return Object.fromEntries(keys.map((key) => [key, object[key]])) as Pick<T, Key>;
}
