/** What a value says about itself: whether it was generated, made up by a person, or only stands for a secret. */

const REFERENCE = /^(?:\$[{(]|\$[A-Za-z_]\D*$|%\(|%\w+%?$|#\{|[<{[(]|[A-Z]+(?:_[A-Z]+\d{0,2})+$)/;
const BLANK =
	/^(?:\W+$|x{3,}$|(?:your|my)[_ -].*(?:key|token|here)$|your[_ -]|(?:pass(?:word)?|secret|token|true|false|null|none|undefined|string|required|optional|redacted|hidden)$)|^.{0,12}(?:\.\.\.|…)$/i;
const LOCATION =
	/^(?:~?\/[\w.-]+(?:\/|$)|\.{1,2}\/|[A-Z]:\\|[a-z][\w+]{1,20}:\/\/|arn:)|\.(?:json|pem|key|txt|ya?ml)$|\/[\w.-]+\.[a-z]{2,4}$/;
const QUANTITY = /^[\^~>=v-]{0,2}\d[\d.,:_]*[a-z%]{0,3}$/;

/** Splits `dbPassword2` and `DB_PASSWORD_2` alike. */
export function wordsOf(name: string): string[] {
	return (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? []).map((word) => word.toLowerCase());
}

/** A reference to a secret, or a blank for one, is worth remembering. */
export function isPlaceholder(value: string): boolean {
	return REFERENCE.test(value) || BLANK.test(value);
}

/** Generated text changes between capitals, small letters and digits far more often than words do. */
export function looksGenerated(value: string): boolean {
	if (value.length < 16 || /\s/.test(value)) return false;
	const runs = value.match(/[A-Za-z\d+]{8,}/g) ?? [];
	return runs.some((run) => {
		const pieces = wordsOf(run).length;
		const isOneCase = run === run.toLowerCase() || run === run.toUpperCase();
		return pieces >= 4 && run.length / pieces < (isOneCase ? 8 : 3.3);
	});
}

/** Long, and with capitals, small letters and digits, which tells it from a hash or a UUID. */
export function looksLikeToken(value: string): boolean {
	return value.length >= 20 && [/[A-Z]/, /[a-z]/, /\d/].every((kind) => kind.test(value)) && looksGenerated(value);
}

/** People put digits into a password, as in `hunter22`. Terms such as `base64-encoded` and `oauth2` have them too. */
export function looksMadeUp(value: string): boolean {
	const withoutTerms = value.replace(/\b(?:base|sha|md|utf|aes|rsa|[hr]s|oauth|argon|pbkdf|ed|x|v)-?\d+\b|^\d+-/gi, "");
	return /^\S{6,}$/.test(value) && /\d/.test(withoutTerms) && /[a-z]/i.test(value) && !QUANTITY.test(value);
}

/** Paths, addresses and amounts. Six digits or more may be a password, and base64 may start with a slash. */
export function isOrdinarySetting(value: string): boolean {
	if (QUANTITY.test(value)) return !/^\d{6}/.test(value);
	return LOCATION.test(value) && !(/^[A-Za-z\d+/=]+$/.test(value) && looksGenerated(value));
}
