const PIECE = 6;

/** A secret counts as masked when no six characters of it in a row are left. */
function leaks(row, mask) {
	const [before, secret, after] = row.split(/[⟦⟧]/);
	const masked = mask(before + secret + after);
	const pieces = Array.from({ length: secret.length - PIECE + 1 }, (_, at) => secret.slice(at, at + PIECE));
	return pieces.some((piece) => masked.includes(piece) && !(before + after).includes(piece));
}

/** A look-alike counts as harmed when anything in it changes. */
export function score({ secrets, lookAlikes }, mask) {
	return {
		leaked: secrets.filter((row) => leaks(row, mask)),
		harmed: lookAlikes.filter((text) => mask(text) !== text),
	};
}
