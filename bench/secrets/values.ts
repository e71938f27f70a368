/** Token-shaped values are made at run time, so that no scanner flags this repository. */

import { seeded } from "../random.ts";

const random = seeded(1);
const DIGITS = "0123456789";
const LOWER = "abcdefghijklmnopqrstuvwxyz";
const UPPER = LOWER.toUpperCase();

const from = (alphabet) => (length) =>
	Array.from({ length }, () => alphabet[Math.floor(random() * alphabet.length)]).join("");

export const mixed = from(LOWER + UPPER + DIGITS);
export const base64 = from(`${LOWER}${UPPER}${DIGITS}+/`);
export const upper = from(`${UPPER}234567`);
export const hex = from(`${DIGITS}abcdef`);
export const digits = from(DIGITS);
export const uuid = () => [8, 4, 4, 4, 12].map((length) => hex(length)).join("-");
export const jwt = () => `eyJ${mixed(30)}.eyJ${mixed(60)}.${mixed(43)}`;
export const pem = (label, body, gap = "\n") => [`-----BEGIN ${label}-----`, body, `-----END ${label}-----`].join(gap);
