/**
 * The hash that stands for a purged lesson. Stores keep these hashes and nothing to make them from again, so this file
 * is part of the stored format: nothing in it may change, and it shares no word list or pattern with ranking.
 */

import { library } from "../base/package.ts";
import { hash } from "../base/strings.ts";

const GRAMMAR_WORDS = new Set(
	`
	a about above actually after again against all almost already also always am an and another any anymore anything
	across alone along around behind inside outside whole
	are arent as at back be because been before being below between both btw but by can cannot cant could couldnt did
	didnt do does doesnt doing done dont down during each either else even ever every everything few for from further
	get gets getting go goes going gone got had has hasnt have havent having he hello her here hey hi him his how i if
	im in instead into is isnt it its itself ive just kind let lets like may maybe me might more most much must my
	myself never no nor not nothing now of off ok okay on once one ones only onto or other others otherwise our out over
	own per please pls quite rather really same she should shouldnt since so some someone something sometimes still
	such sure than thank thanks that thats the their them then there these they thing things this those though through
	thru to too under unless until up upon us use used uses using very via want wants was wasnt way we well were what
	whats when whenever where whether which while who why will with within without wont would yeah yes yet you your
	aber auch auf aus bei bitte das dass dem den der des ein eine einen es für ich ist mit nicht noch oder sich sie
	sind und von wenn wie wird zu zum al como con cuando del el en esta este la las lo los para pero por que se si su
	un una uno au aux avec ce dans de des du est et il je le les ne pas pour qui sur une ao da em não os um uma che di
	и в во на не что это как по для из но или если при от до за мы вы он она пожалуйста`
		.trim()
		.split(/\s+/),
);
const GENERIC_WORDS = `
	add app apply ask avoid bad better big break broken bug call case change check clean code come command correct
	create current day default difference different easy edit empty end ensure error example execute exist explain fail failure
	feature file find fine finish first fix folder follow found function give good handle happen help idea implement
	include issue keep know last later leave line little long look lot make many mean method missing modify move name
	need new next number old open part people place point prefer problem project put quick read real reason remember
	remove repo result return right run say see seem set short show simple small src start step stop support take tell
	think three time today try turn two update user value work write wrong yesterday
	js jsx ts tsx py rs md txt lib
	问题 代码 文件 修改 使用 需要 可以 现在 怎么 什么 一下 一个 时候 错误 报错 添加 项目 功能 处理 运行 函数 用户 方法 实现
	問題 修正 追加 変更 使用 確認 場合 必要 実装 関数 エラー ファイル コード
	문제 코드 파일 수정 추가 사용 에러 오류 함수 한다 해줘 어요 니다 에서 으로 하는 하고 해야 된다 는다 는데 세요`
	.trim()
	.split(/\s+/);

const CJK = "\\u3040-\\u30fa\\u30fc\\u3400-\\u9fff\\uac00-\\ud7af";
const LETTER = `[[\\p{L}\\p{N}\\p{M}_]--[${CJK}]]`;
const TOKEN = `[${CJK}]+|${LETTER}+(?:[.\\-]${LETTER}+)*(?:\\+\\+|#(?!\\w))?`;
const CJK_RUN = /[\u30a1-\u30fc]+|[\u3400-\u9fff]+|[\uac00-\ud7af]+/g;
const HAN_PARTICLE = /[的了吗呢吧啊我你他她它们这那请帮把是在和与或也都就很还]/;
const PART_BOUNDARY = /[._-]+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/;
const APOSTROPHE = /['’](?<=[a-z].)(?=(?:t|s|m|ve)\b)/gi;
const NAMED_TOOL =
	/(?<=\b(?:use|using|run|with|via) `?)(?:make|just|go|find|next|less|more|which|at|[a-z])\b(?! sure)/g;

const { stem } = library("porter2");
const GENERIC_STEMS = new Set(GENERIC_WORDS.map((word) => stem(word)));

function runTerms(run: string): string[] {
	if (/^[\u30a1-\u30fc]/.test(run)) return [run.replace(/ー$/, "")];
	return run.split(HAN_PARTICLE).flatMap((part) => Array.from(part.slice(1), (second, at) => part[at] + second));
}

function wordTerms(word: string): string[] {
	const lower = word.toLowerCase();
	if (lower.length < 2 || GRAMMAR_WORDS.has(lower)) return [];
	if (/^[ -~]+$/.test(lower)) return [/^[a-z]+$/.test(lower) ? stem(lower) : lower];
	const bare = lower.normalize("NFD").replace(/(?<=[a-z])[\u0300-\u036f]+/g, "");
	return [/^[ -~]+$/.test(bare) ? stem(bare) : bare.normalize().slice(0, 6)];
}

function tokenTerms(token: string): string[] {
	if (new RegExp(`^[${CJK}]`).test(token)) return (token.match(CJK_RUN) ?? []).flatMap(runTerms);
	if (token.length > 80) return [];
	const parts = token.split(PART_BOUNDARY).filter(Boolean);
	if (parts.length < 2) return parts.flatMap(wordTerms);
	const wholes = [...token.split(".").filter((name) => PART_BOUNDARY.test(name)), token];
	return [...parts, ...wholes.map((whole) => whole.replace(/[_-]/g, ""))].flatMap(wordTerms);
}

/** It survives a change of word order and word forms, and gives no words away. */
export function fingerprint(summary: string): string {
	const text = summary.normalize("NFKC");
	const plain = text
		.toLowerCase()
		.replace(/[\s`"']+/g, " ")
		.replace(/[.!。 ]+$/, "")
		.trim();
	const tokens = text.replace(APOSTROPHE, "").match(new RegExp(TOKEN, "gv")) ?? [];
	const subject = tokens.flatMap(tokenTerms).filter((term) => !GENERIC_STEMS.has(term));
	const terms = new Set([...subject, ...(plain.match(NAMED_TOOL) ?? [])]);
	return hash([...terms].sort().join(" ") || plain, 32);
}

const NEGATION =
	/(?<!\p{L})(?:not|never|no|without|avoid|dont|\p{L}+n['’]t|nicht|nie|kein\p{L}*|nunca|não|ne|pas|не)(?!\p{L})|不|别|勿|ない|ません/iu;

/** `<the exact words>-<the subject, and whether it is negated>-<the number of words>` */
export function purgeHash(summary: string): string {
	const words =
		summary
			.normalize("NFKC")
			.toLowerCase()
			.match(/[\p{L}\p{M}\p{N}-]+/gu) ?? [];
	return [hash(words.join(" "), 16), hash(`${fingerprint(summary)} ${NEGATION.test(summary)}`, 16), words.length].join(
		"-",
	);
}

/**
 * A stored hash bars the same words, and the same subject put in more or fewer words. The same subject in as many
 * words is a sentence with one word exchanged, such as "new" for "old", and that is another lesson. Release 1.0 stored
 * the fingerprint alone.
 */
export function purgeMatcher(summary: string): (stored: string) => boolean {
	const [exact, subject, length] = purgeHash(summary).split("-");
	const bare = fingerprint(summary);
	return (stored) => {
		const parts = stored.split("-");
		return stored === bare || parts[0] === exact || (parts[1] === subject && parts[2] !== length);
	};
}
