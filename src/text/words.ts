/**
 * Word lists for ranking. A new user's store is too small to show which words are common, so that knowledge has to
 * come from the language itself.
 */

function words(text: string): string[] {
	return text.normalize("NFKC").trim().split(/\s+/);
}

/** Grammar and chat, which say nothing of the subject. Foreign words that are also English terms are left out. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
	words(`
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
	и в во на не что это как по для из но или если при от до за мы вы он она пожалуйста
	alle alles als bis dann denn diese diesem diesen dieser dieses doch dort durch einem einer einfach etwas geht gerade
	gibt habe haben hier immer jetzt kann kannst kein keine können machen mehr mein meine mir muss müssen nach
	nur ohne schon sehr sein soll sollen sollte über um uns unser unsere unter vom vor warum weil werden wieder wir wurde zur
	ahora algo antes aquí así aunque cada cómo cual debe desde después donde dónde entre eso ese esa esto está están estos
	favor hace hacer hasta hay haz igual más mas mis mismo mucho muy nada necesito nos otra otro pon porfa porque puede
	puedes qué quiero ser siempre sobre solo sólo también tengo tiene todas todos unas unos ya
	alors après aussi avant besoin bien ça ces cette comme doit donc elle encore être faire fais fait faut
	leur mais merci mes même moi mon notre nous où parce peut peux plaît pourquoi quand rien ses sont toujours tous tout très vous
	agora ainda aos às coisa depois essa esse faça fazer foi isso já mais meu minha muito nas onde pela pelo pode
	preciso quando quero sem sempre também tem você
	без бы был была было быть вот все всё всегда где да давай его ее её есть еще ещё же здесь их когда ли меня мне может
	можно надо нам нас наш него нет нужно ну об они перед под после почему про просто сделай сейчас так там теперь то
	только тут ты уже хочу чем через чтобы эта эти этот
	або але будь вже де з за коли ласка мені може після потрібно також треба це цей ця ці чи чому що щоб як який якщо
	aby albo ale bez być czy dla dlaczego gdy jak jako jeśli już kiedy który lub może nie oraz proszę przed przez
	przy się są tego tej tylko zawsze nigdy że żeby na od za ze
	ani když který nebo není podle pokud proč prosím před při také tento tohle vždy nikdy jsou
	alla anche cosa dal dei della delle deve dopo favore gli mai nel nella ogni perché prima puoi quello questa
	questo senza sono sul sulla più
	ama bana bir bu bunu daha değil gibi hep her için ile lütfen nasıl neden sonra ve veya zaman çok önce şu
	aina ei ennen että ja jos jälkeen kanssa kiitos koska kun miksi mikä miten mutta myös ole ovat tai tämä tämän voitko
	αν από αυτό αυτή για γιατί δεν είναι ένα και με μετά μην μια να οι όταν πάντα παρακαλώ πριν που πώς σε στη στην στο
	στον τα τη την της τις το τον του των
	أن أو إذا إلى التي الذي بعد دائما عن عند على فضلك في قبل كل كيف لا لماذا ما مع من هذا هذه هل هو هي
	अगर इस इसे एक और कर करते करना करने करें करो का कि की कृपया के को कैसे क्या क्यों जब दो नहीं पर पहले बाद मत मुझे में यह लिए से हमेशा है हैं हो
	กับ การ ก่อน ของ ครับ ความ ค่ะ จะ จาก ช่วย ด้วย ต้อง ถ้า ทำ ที่ ทุก นี้ มี ว่า หน่อย หรือ หลัง อย่า อะไร เป็น เมื่อ เสมอ แล้ว และ ใน ให้ ได้ ไม่ ไหม
	ກັບ ການ ກ່ອນ ຂອງ ຈະ ຊ່ວຍ ຕ້ອງ ທີ່ ນີ້ ບໍ່ ເປັນ ແດ່ ແລະ ໃນ ໃຫ້ ໄດ້
	ការ ជា ជួយ ដែល ត្រូវ នៃ និង នេះ នៅ ពេល មិន មុន របស់ សូម ក្នុង
	က ကို တယ် တွင် နှင့် ပါ ပေး မှာ များ သည် အတွက် ဒီ`),
);

/** Words of any programming task and of everyday speech. They support a match and cannot make one. */
export const WEAK_WORDS: readonly string[] = words(`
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
	문제 코드 파일 수정 추가 사용 에러 오류 함수 한다 해줘 어요 니다 에서 으로 하는 하고 해야 된다 는다 는데 세요`);

/** More everyday speech. It ranks as low as the weak words, but it can be the subject of a prompt or an error. */
export const EVERYDAY_WORDS: readonly string[] = words(`
	able accept act agree ago ahead allow amount answer apart appear area arrive attempt available away basic become
	begin believe best bit bottom bring bunch business busy buy care carry cause certain chance choose clear close
	common company complain complete consider contain continue couple course cover cut deal decide definitely describe
	detail direct early eight enough enter entire especially exact expect extra fact fall far fast feel fill final
	fire five forget forward four free front full general great guess half hand happy hard hear high hit hold home
	hope hour huge important improve inner interest kept large late learn least left less likely list live longer lose
	loud low made main matter meant meet mention middle mind minute moment month morning multiple near nice night nine
	nobody normal note notice obvious often original past person pick piece plain plan possible pretty previous
	probably proceed proper provide put question random reach ready recent regular relate rest said saw second seen
	sense separate seven several share side similar single sit six slight soon sound special spend stand stay stuff
	suggest suppose system talk team ten thought together told tomorrow tonight took top total touch true twice
	understand usual wait walk watch week went wonder word world worth written wrote year`);

/** Ways to write one word, with the long form first. */
export const SPELLINGS: readonly string[][] = `
	app application, repo repository, lib library, function func fn, error err, command cmd, number num,
	database db dbs, dependency dep, environment env, configuration config conf cfg, package pkg, production prod,
	development dev, authentication auth, credential cred, certificate cert, documentation doc, message msg,
	variable var, parameter param, argument arg, directory dir, performance perf, transaction tx txn, image img,
	button btn, index idx indices, column col, password pwd passwd, temporary tmp, administrator admin,
	maximum max, minimum min, vulnerability vuln, regex regexp, kubernetes k8s, postgres postgresql pg, macos mac osx,
	internationalization i18n, accessibility a11y, synchronize synchronise sync, initialize initialise init,
	serialize serialise, optimize optimise, normalize normalise, color colour, license licence`
	.split(",")
	.map(words);

/** Chinese particles and pronouns. They end a word, so no pair of characters reaches across them. */
export const HAN_PARTICLES: RegExp = /[的了吗呢吧啊我你他她它们这那请帮把是在和与或也都就很还]/u;
