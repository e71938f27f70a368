import { describe, expect, test } from "vitest";
import { catalogOf, loadSet, shownIds } from "../../bench/relevance-set.ts";
import { DEFAULTS } from "../../src/base/settings.ts";
import { Catalog } from "../../src/recall/catalog.ts";
import { choose } from "../../src/recall/choose.ts";
import { indexOf } from "../../src/recall/entry-index.ts";

/** For each language: two lessons as summary, `when` and a prompt that needs it, and then prompts that need neither. */
const LANGUAGES = {
	Russian: [
		["Цвета брать только из палитры", "тёмная тема", "поправь тёмную тему"],
		["Сначала сделай резервную копию", "миграция базы", "что не так с миграциями баз?"],
		["переименуй эту переменную", "какая сегодня температура в городе", "проверь, почему это не работает"],
	],
	Ukrainian: [
		["Кольори брати лише з палітри", "темна тема", "виправ темну тему"],
		["Суми зберігати в копійках", "платіжна форма", "додай поле до платіжної форми"],
		["поясни, що робить ця функція", "напиши вірш про осінь"],
	],
	Polish: [
		["Kolory bierz tylko z palety", "ciemny motyw", "popraw kontrast ciemnego motywu"],
		["Przed startem zrób kopię", "migracja bazy", "uruchom migracje w bazie"],
		["wyjaśnij, co robi ta funkcja", "czy to jest tylko przed obiadem"],
	],
	Czech: [
		["Barvy ber jen z palety", "tmavý motiv", "oprav kontrast tmavého motivu"],
		["Částky ukládej v haléřích", "platební brána", "přidej test platební brány"],
		["vysvětli, co dělá tato funkce", "napiš báseň o podzimu"],
	],
	German: [
		["Farben nur aus der Palette nehmen", "dunkles Farbschema", "Kontrast im dunklen Farbschema korrigieren"],
		["Beträge immer in Cent speichern", "monatliche Rechnung", "erzeuge die monatlichen Rechnungen"],
		["erkläre mir diese Funktion", "schreib ein Gedicht über den Herbst"],
	],
	Spanish: [
		["Tomar los colores de la paleta", "tema oscuro", "arregla los temas oscuros"],
		["Guardar importes en céntimos", "factura mensual", "genera las facturas mensuales"],
		["explica qué hace esta función", "escribe un poema sobre el otoño"],
	],
	Italian: [
		["Prendere i colori dalla tavolozza", "tema scuro", "sistema i temi scuri"],
		["Salvare gli importi in centesimi", "fattura mensile", "genera le fatture mensili"],
		["spiega cosa fa questa funzione", "scrivi una poesia sul mare"],
	],
	Turkish: [
		["Renkleri yalnızca paletten al", "karanlık tema", "karanlık temayı düzelt"],
		["Tutarları kuruş olarak sakla", "ödeme sayfası", "ödemeler sayfasındaki düğmeyi taşı"],
		["bu fonksiyonu açıkla", "sonbahar için bir şiir yaz"],
	],
	Finnish: [
		["Ota värit vain paletista", "tumma teema", "korjaa tumman teeman kontrasti"],
		["Ota ensin varmuuskopio", "tietokannan migraatio", "aja migraatiot tietokantaan"],
		["selitä tämä funktio", "kirjoita runo syksystä"],
	],
	Greek: [
		["Πάρε τα χρώματα από την παλέτα", "σκοτεινό θέμα", "διόρθωσε την αντίθεση του σκοτεινού θέματος"],
		["Αποθήκευε τα ποσά σε λεπτά", "μηνιαίο τιμολόγιο", "έλεγξε τον αριθμό των μηνιαίων τιμολογίων"],
		["εξήγησε αυτή τη συνάρτηση", "γράψε ένα ποίημα για το φθινόπωρο"],
	],
	Arabic: [
		["خذ الألوان من اللوحة فقط", "وضع داكن", "أصلح التباين بالوضع الداكن"],
		["خذ نسخة احتياطية أولا", "ترحيل الجدول", "شغّل الترحيلات للجدول"],
		["اشرح هذه الدالة من فضلك", "اكتب قصيدة عن الخريف"],
	],
	Hindi: [
		["रंग केवल पैलेट से लें", "गहरा थीम", "गहरे थीमों को ठीक करो"],
		["पहले बैकअप लें", "पुरानी तालिका", "पुराने तालिकाओं को हटाओ"],
		["यह फ़ंक्शन क्या करता है", "बारिश पर एक कविता लिखो"],
	],
	Thai: [
		["ใช้สีจากจานสีเท่านั้น", "โหมดมืด", "ช่วยแก้โหมดมืดให้หน่อย"],
		["เก็บจำนวนเป็นสตางค์เสมอ", "การชำระเงิน", "เพิ่มปุ่มในหน้าชำระเงินด้วยReact"],
		["ช่วยอธิบายฟังก์ชันนี้ให้หน่อย", "วันนี้อากาศเป็นอย่างไร"],
	],
	Lao: [
		["ໃຊ້ສີຈາກຈານສີເທົ່ານັ້ນ", "ພື້ນຫຼັງມືດ", "ຊ່ວຍແກ້ພື້ນຫຼັງມືດໃຫ້ແດ່"],
		["ສຳຮອງກ່ອນສະເໝີ", "ຖານຂໍ້ມູນ", "ຊ່ວຍຍ້າຍຖານຂໍ້ມູນໃຫ້ແດ່"],
		["ມື້ນີ້ອາກາດເປັນແນວໃດ"],
	],
	Khmer: [
		["ប្រើពណ៌ពីក្ដារលាយ", "ផ្ទៃងងឹត", "សូមកែផ្ទៃងងឹតនេះ"],
		["ត្រូវបម្រុងទុកជាមុន", "មូលដ្ឋានទិន្នន័យ", "សូមផ្លាស់ទីមូលដ្ឋានទិន្នន័យនេះ"],
		["ថ្ងៃនេះអាកាសធាតុយ៉ាងម៉េច"],
	],
	Burmese: [
		["သတ်မှတ်အရောင်များကိုသုံးပါ", "အမှောင်နောက်ခံ", "အမှောင်နောက်ခံကိုပြင်ပေးပါ"],
		["ကျပ်ဖြင့်သိမ်းပါ", "ငွေပေးချေမှု", "ငွေပေးချေမှုကိုစစ်ပေးပါ"],
		["ဒီနေ့ရာသီဥတုဘယ်လိုလဲ"],
	],
};

const lessonOf = (id, summary, when) => ({
	id,
	summary,
	when,
	type: "workflow",
	confidence: 0.6,
	tags: [],
	detail: "",
});
const cases = Object.entries(LANGUAGES).flatMap(([language, [first, second, unrelated]]) =>
	[first, second].map(([summary, when, prompt], number) => ({
		language,
		prompt,
		unrelated,
		lesson: lessonOf(`hint_${language.toLowerCase()}${number}`, summary, when),
	})),
);
const chosen = (catalog, prompt) => shownIds(choose(catalog, prompt, DEFAULTS));

describe.each(cases)("$language: $prompt", ({ lesson, prompt, unrelated }) => {
	test.each([
		["a store of one", []],
		["a store with 120 other lessons", loadSet("backend").lessons],
	])("finds its lesson in %s, and unrelated prompts find nothing", (_, others) => {
		const catalog = catalogOf([...others, lesson]);
		const asFirstPrompt = chosen(new Catalog(catalog.store, catalog.project), prompt);
		indexOf(catalog);
		expect([asFirstPrompt, chosen(catalog, prompt)]).toEqual([[lesson.id], [lesson.id]]);
		expect(unrelated.flatMap((other) => chosen(catalog, other))).toEqual([]);
	});
});

test("a lesson is found among a hundred in its own language that share one of its words", () => {
	const others = Array.from({ length: 100 }, (_, number) =>
		lessonOf(`hint_${number}`, `Не меняй тему письма ${number}`, "рассылка"),
	);
	const catalog = catalogOf([...others, lessonOf("hint_dark", "Цвета брать из палитры", "тёмная тема")]);
	expect(chosen(catalog, "поправь темную тему")).toEqual(["hint_dark"]);
	expect(chosen(catalog, "придумай темы докладов")).toEqual([]);
});

test("English words that begin alike stay different words", () => {
	const catalog = catalogOf([lessonOf("hint_0", "Sign the commit with the contract key", "")]);
	expect(chosen(catalog, "comment on the contrast")).toEqual([]);
	expect(chosen(catalog, "comment contrast")).toEqual([]);
});
