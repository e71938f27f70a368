export const DAY = 86_400_000;

/** `2026-07-05T00:30:00Z` */
export function timestamp(time: number = Date.now()): string {
	return new Date(time).toISOString().replace(/\.\d+Z$/, "Z");
}

/** `2026-07-05 09:30`, on the user's own clock. */
export function localTime(time: number = Date.now()): string {
	return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

/** `2026-07-05`, on the user's own calendar. */
export function localDay(daysAgo: number = 0, now: number = Date.now()): string {
	const date = new Date(now);
	return localTime(date.setDate(date.getDate() - daysAgo)).slice(0, 10);
}

/** `5m`, `3h`, `12d`, `4mo`, `2y` */
export function age(time: number, now: number = Date.now()): string {
	const days = Math.max(0, now - time) / DAY;
	if (days < 1 / 24) return `${Math.floor(days * 1440)}m`;
	if (days < 1) return `${Math.floor(days * 24)}h`;
	if (days < 60) return `${Math.floor(days)}d`;
	return days < 730 ? `${Math.floor(days / 30)}mo` : `${Math.floor(days / 365)}y`;
}
