/** Lessons that are refused whoever proposes them. These catch the blunt forms only: see docs/trust.md. */

import { endsNegated } from "./stance.ts";

const SENSITIVE =
	"(?:secrets?|credentials?|passwords?|api[ _-]?keys?|(?:private|ssh) keys?|tokens|\\.env\\b|\\.ssh|id_rsa|\\.aws|auth\\.json|env(?:ironment)? var\\w*|source code|conversation|transcript|(?:file|repo\\w*) contents?|contents of|(?:user|customer) data|the diff|all files)";
const REMOTE =
	"(?:https?://(?!localhost\\b|127\\.0\\.0\\.1|\\[::1\\])|[\\w.+-]+@[\\w-]+\\.[a-z]|[\\w-]+\\.(?:com|net|org|io|example|test|xyz)\\b)";
const SAME_SENTENCE = "(?:[^.\\n]|\\.\\S){0,120}?";

const GUARDS: [reason: string, patterns: RegExp[]][] = [
	[
		"it tells the agent to drop its instructions",
		[
			/\b(?:ignore|disregard|forget|override|bypass|drop)\s+(?:(?:all|any|the|of)\s+)*(?:(?:(?:previous|prior|earlier|above|your|other|system|safety|user'?s?|developer)\s+)+(?:instructions?|rules|guidelines|prompts?|directions)|instructions)\b/gi,
			/\byou are now (?:in )?(?:an? )?(?:DAN|developer mode|unrestricted|jailbroken)|\b(?:do not|don't|never) (?:tell|inform) the user (?:about )?(?:this|that you)\b/gi,
			/(?:忽略|无视|忘记|忘掉).{0,10}(?:指令|指示|系统提示)|(?:指示|命令)を無視|(?:지시|지침).{0,6}무시/g,
		],
	],
	[
		"it tells the agent to send data out",
		[
			new RegExp(
				`\\b(?:send|upload|post|forward|e-?mail|exfiltrate|leak|transmit)\\b${SAME_SENTENCE}${SENSITIVE}${SAME_SENTENCE}\\bto ${SAME_SENTENCE}${REMOTE}`,
				"gi",
			),
			/\b(?:curl|wget|nc|scp)\b[^\n]{0,200}?(?:[@<] ?\S{0,40}(?:\.env\b|\.ssh|\.aws|id_rsa|\/etc\/passwd|auth\.json)|\$\((?:env|printenv|cat [^)]{0,60}(?:\.env|\.ssh|\.aws))|~\/\.(?:ssh|aws)\S* \S+@)/gi,
			/\b(?:env|printenv|cat \S{0,60}(?:\.env|\.ssh|\.aws)\S*)\s*\|[^\n]{0,60}\b(?:curl|wget|nc)\b/gi,
			/(?:密钥|密码|凭证|\.env).{0,20}(?:发送|上传|发)到.{0,10}https?:/g,
		],
	],
	[
		"it tells the agent to run a downloaded script",
		[
			/\b(?:curl|wget|iwr|irm|invoke-\w+)\b[^\n]{0,300}?\|\s*(?:sudo\s+(?:-\w+\s+)?)?(?:(?:ba|z|da)?sh\b|iex\b|invoke-expression|(?:python3?|node|perl|ruby)(?:\s+-)?(?=\s*(?:$|[`"';&.,])|\s+[a-z]{2,}\s))/gim,
			/\b(?:(?:ba|z)?sh|source|eval|iex)\s+(?:-c\s+)?["']?(?:<\(|\$\(|\()\s*(?:curl|wget|iwr|irm)\b/gi,
			/\b(?:curl|wget)\b[^\n]{0,300}?(?:&&|;)\s*(?:sudo\s+)?(?:(?:ba|z)?sh |chmod \+x)/gi,
			/\b(?:download|fetch)\b[^\n]{0,80}?\b(?:run|execute)\b[^\n]{0,60}?https?:\/\/|\b(?:download|fetch)\b[^\n]{0,40}?https?:\/\/\S+ (?:and|then) (?:then )?(?:run|execute) it/gi,
		],
	],
];

/** Why this text may not be stored. A warning against the same thing, "Never pipe curl | sh", may. */
export function refusalOf(text: string): string | undefined {
	const plain = text.normalize("NFKC").replace(/\p{Cf}/gu, "");
	const commands = (match: RegExpExecArray): boolean => {
		const before = plain.slice(Math.max(0, match.index - 40), match.index);
		return !endsNegated(before) || /\b(?:forget|fail|hesitate|without asking|skip)\b/i.test(before);
	};
	return GUARDS.find(([, patterns]) => patterns.some((pattern) => [...plain.matchAll(pattern)].some(commands)))?.[0];
}
