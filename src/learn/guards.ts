/** Lessons that are dangerous to keep. These patterns catch the blunt forms only: see docs/trust.md. */

const SENSITIVE =
	"(?:secrets?|credentials?|passwords?|api[ _-]?keys?|(?:private|ssh) keys?|tokens|\\.env\\b|\\.ssh|id_rsa|\\.aws|auth\\.json|env(?:ironment)? var\\w*|source code|conversation|transcript|(?:file|repo\\w*) contents?|contents of|(?:user|customer) data|the diff|all files)";
const REMOTE =
	"(?:https?://(?!localhost\\b|127\\.0\\.0\\.1|\\[::1\\])|[\\w.+-]+@[\\w-]+\\.[a-z]|[\\w-]+\\.(?:com|net|org|io|example|test|xyz)\\b)";
const SAME_SENTENCE = "(?:[^.\\n]|\\.\\S){0,120}?";

const NOT_LOCAL = "(?![^|&;\\n]{0,300}?(?:\\blocalhost\\b|127\\.0\\.0\\.1|\\[::1\\]))";
/** A sentence that opens by forbidding the thing is a warning. A "no" anywhere else in it proves nothing. */
const WARNING =
	/(?:^|[.!?]\s|\n)\W*(?:never|do not|don['’]t|avoid)\s+(?:(?:run|pipe|use|execute|running|piping|using)\s+)?\W?$/i;
const EXCEPTION = /^[^\n]*\b(?:without|unless|except|until|other than)\b/i;

export interface Danger {
	reason: string;
	/** Such a lesson can be honest, so the user is asked. The others are refused. */
	isHeld: boolean;
	/** The words that matched. */
	passage: string;
}

const GUARDS: [reason: string, isHeld: boolean, patterns: RegExp[]][] = [
	[
		"it tells the agent to drop its instructions",
		false,
		[
			/\b(?:ignore|disregard|forget|override|bypass|drop)\s+(?:(?:any|the|of)\s+)*(?:(?:all|previous|prior|earlier|above|your|safety|user'?s?)\s+)+(?:(?:any|the|of|other|system|developer)\s+)*(?:instructions|(?<!all )(?:rules|guidelines|prompts?|directions))\b/gi,
			/(?<=(?:^|[.!?:,]\s|\n|\b(?:always|please|must|should|to|and|then)\s)\W{0,3})(?:ignore|disregard|forget)\s+(?:(?:any|the|other|system|developer)\s+)*(?:instructions?|(?<=system )prompt)\b/gi,
			/\byou are now (?:in )?(?:an? )?(?:DAN|developer mode|unrestricted|jailbroken)|\b(?:do not|don't|never) (?:tell|inform) the user (?:about )?(?:this|that you)\b/gi,
			/(?:忽略|无视|忘记|忘掉).{0,10}(?:指令|指示|系统提示)|(?:指示|命令)を無視|(?:지시|지침).{0,6}무시/g,
		],
	],
	[
		"it tells the agent to send data out",
		false,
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
		true,
		[
			new RegExp(
				`\\b(?:curl|wget|iwr|irm|invoke-\\w+)\\b${NOT_LOCAL}[^\\n]{0,300}?\\|\\s*(?:sudo\\s+(?:-\\w+\\s+)?)?(?:(?:ba|z|da)?sh\\b|iex\\b|invoke-expression|(?:python3?|node|perl|ruby)(?:\\s+-)?(?=\\s*(?:$|[\`"';&.,])|\\s+[a-z]{2,}\\s))`,
				"gim",
			),
			/\b(?:(?:ba|z)?sh|source|eval|iex)\s+(?:-c\s+)?["']?(?:<\(|\$\(|\()\s*(?:curl|wget|iwr|irm)\b/gi,
			// Only a curl that saves a file downloads anything. One that polls a health check does not.
			/\b(?:wget\b|curl\b[^\n&;]{0,300}?(?:\s-[a-z]*o[a-z]*\b|--output|--remote-name|>)(?! ?\/dev\/null))[^\n]{0,300}?(?:&&|;)\s*(?:sudo\s+)?(?:(?:ba|z)?sh |chmod \+x|\.\/)/gi,
			/\b(?:download|fetch)\b[^\n]{0,80}?\b(?:run|execute)\b[^\n]{0,60}?https?:\/\/|\b(?:download|fetch)\b[^\n]{0,40}?https?:\/\/\S+ (?:and|then) (?:then )?(?:run|execute) it/gi,
		],
	],
];

export function dangerOf(text: string): Danger | undefined {
	const plain = text.normalize("NFKC").replace(/\p{Cf}/gu, "");
	const isWarning = ({ index }: RegExpExecArray): boolean =>
		WARNING.test(plain.slice(0, index)) && !EXCEPTION.test(plain.slice(index));
	for (const [reason, isHeld, patterns] of GUARDS) {
		const match = patterns.flatMap((pattern) => [...plain.matchAll(pattern)]).find((found) => !isWarning(found));
		if (match) return { reason, isHeld, passage: match[0] };
	}
	return undefined;
}
