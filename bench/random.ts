/** Park and Miller's generator. */
export function seeded(seed) {
	let state = seed * 7919 + 104_729;
	return () => {
		state = (state * 48_271) % 2_147_483_647;
		return state / 2_147_483_647;
	};
}
