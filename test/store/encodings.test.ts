import { createHash } from "node:crypto";
import * as fs from "node:fs";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { readText } from "../../src/base/files.ts";
import { decodeLegacy } from "../../src/base/legacy-encodings.ts";
import { loadSettings } from "../../src/base/settings.ts";
import { Store } from "../../src/store/store.ts";
import { tempStore } from "../support/fixtures.ts";
import { filesUnder, write } from "../support/sandbox.ts";

const NEW = { type: "workflow", confidence: 0.6, tags: [], summary: "中文 и русский", detail: "" };
const entry = (summary) => `§ hint_a\r\ntype: workflow\r\nconfidence: 0.8\r\n---\r\n${summary}\r\n`;
const summaries = (store) => store.live().map(({ summary }) => summary);
const backups = (store) => filesUnder(store.path("backups"));

test.each([
	["windows-1252", "Use pnpm"],
	["windows-1252", "The café – tests"],
	["windows-1252", "Größe prüfen, bevor du die Änderung übernimmst"],
	["windows-1252", "Não use npm: a instalação é lenta"],
	["windows-1252", "Après chaque mise à jour, relancer"],
	["windows-1251", "Используй pnpm"],
	["windows-1251", "pnpm, не npm"],
	["windows-1251", "Очисти кеш"],
	["windows-1252", "Échapper le caractère de commentaire"],
	["windows-1251", "Перед коммитом запускай тесты и линтер"],
	["windows-1251", "Завжди оновлюй її залежності"],
	["windows-1250", "Zawsze sprawdź błąd przed wysłaniem"],
	["windows-1253", "Να τρέχεις τις δοκιμές πριν από την αποστολή του κώδικα"],
	["gbk", "不要在 main 分支上强制推送"],
	["gbk", "Use pnpm"],
	["shift_jis", "コミットの前にテストを実行する"],
	["big5", "請先執行測試"],
	["euc-kr", "커밋 전에 테스트"],
	["macintosh", "The café – tests"],
	["utf-16le", "不要强制推送"],
	["utf-16be", "Используй pnpm"],
])("a store in %s is converted once, with a backup: %s", async (encoding, summary) => {
	const store = tempStore();
	const original = iconv.encode(entry(summary), encoding);
	const path = write(store.path("MEMORY.md"), original);
	expect(summaries(store)).toEqual([summary]);

	const notices = await store.convertLegacyEncodings();
	expect(fs.readFileSync(path, "utf8")).toBe(entry(summary));
	expect(backups(store).map((backup) => fs.readFileSync(backup))).toEqual([original]);
	expect(notices).toEqual([expect.stringContaining(`from ${encoding} to UTF-8. The original is ${backups(store)[0]}`)]);
	expect(await new Store(store.folder).convertLegacyEncodings()).toEqual([]);
	await store.change({}, (draft) => draft.add("MEMORY.md", NEW));
	expect(summaries(store)).toEqual([summary, NEW.summary]);
});

test.each([
	["ARCHIVE.md", "shift_jis", entry("古い規則")],
	["USER.md", "windows-1251", entry("Отвечай кратко")],
	["config.json", "windows-1252", '{ "workbuddyDir": "~/José" }'],
	["config.json", "windows-1251", '{ "workbuddyDir": "~/Иван" }'],
	["config.json", "utf-16le", '{ "maxInjected": 2 }'],
	["REVIEW.md", "windows-1252", "Écris les leçons en français."],
	["REVIEW.md", "gbk", "请用中文写下每一条经验，不要记录一次性的事情。"],
	["INSTRUCTIONS.md", "windows-1252", "Don’t say “done” too soon…"],
	["INSTRUCTIONS.md", "windows-1251", "Отвечай по-русски."],
	["INSTRUCTIONS.md", "windows-1252", "Give sizes as rows×columns."],
	["INSTRUCTIONS.md", "utf-16be", "Sign off as Pi."],
])("%s in %s is converted", async (file, encoding, text) => {
	const store = tempStore();
	const path = write(store.path(file), iconv.encode(text, encoding));
	expect(await store.convertLegacyEncodings()).toEqual([expect.stringContaining(`${path} from ${encoding}`)]);
	expect(fs.readFileSync(path, "utf8")).toBe(text);
});

test("two Pis that convert at once make one backup and give one notice", async () => {
	const store = tempStore();
	write(store.path("MEMORY.md"), iconv.encode(entry("Отвечай кратко"), "windows-1251"));
	const notices = await Promise.all([store, new Store(store.folder)].map((one) => one.convertLegacyEncodings()));
	expect([notices.flat().length, backups(store).length, summaries(store)]).toEqual([1, 1, ["Отвечай кратко"]]);
});

test("read-only files are read in memory, with one notice, and left as they are", async () => {
	const store = tempStore();
	const original = iconv.encode(entry("Отвечай кратко"), "windows-1251");
	fs.chmodSync(write(store.path("MEMORY.md"), original), 0o444);
	expect(await store.convertLegacyEncodings()).toEqual([expect.stringMatching(/windows-1251.*read-only/)]);
	expect(await store.convertLegacyEncodings()).toEqual([]);
	await expect(store.change({}, (draft) => draft.add("MEMORY.md", NEW))).rejects.toThrow(/is read-only/);
	expect([summaries(store), backups(store)]).toEqual([["Отвечай кратко"], []]);
	expect(fs.readFileSync(store.path("MEMORY.md"))).toEqual(original);

	write(store.path("config.json"), iconv.encode('{ "workbuddyDir": "~/José" }', "windows-1252"));
	expect(loadSettings(store.folder)).toMatchObject({ settings: { workbuddyDir: "~/José" }, problems: [] });
});

test.each([
	["UTF-8 cut short", Buffer.from("Rules\n请用中文").subarray(0, -1), /:2 is not valid UTF-8/],
	["UTF-8 with a stray byte", Buffer.from("caf\xc3\xa9\n\ncaf\xe9", "latin1"), /:3 is not valid UTF-8/],
	["UTF-16 cut short", Buffer.from("\uFEFFRules", "utf16le").subarray(0, -1), /:1 is not valid UTF-16LE/],
	["UTF-8 that ends in zeros", Buffer.from(`${entry("Use pnpm")}\0\0\0\0`), /zero bytes/],
	["UTF-8 with one zero", Buffer.from("Write lessons\0in French."), /zero bytes/],
])("%s is reported and never converted", async (_name, bytes, cause) => {
	const store = tempStore();
	const path = write(store.path("REVIEW.md"), bytes);
	expect(await store.convertLegacyEncodings()).toEqual([]);
	expect(() => readText(path)).toThrow(cause);
	expect([fs.readFileSync(path), backups(store)]).toEqual([bytes, []]);
});

test("settings typed in full-width letters and digits are read", () => {
	const store = tempStore();
	write(store.path("config.json"), { projectScope: "ｄｉｒｅｃｔｏｒｙ", minConfidence: "５０％" });
	expect(loadSettings(store.folder).settings).toMatchObject({ projectScope: "directory", minConfidence: 0.5 });
});

test("random bytes are not taken for text", () => {
	const seeds = Array.from({ length: 200 }, (_, seed) => String(seed));
	const noise = seeds.map((seed) => createHash("shake256", { outputLength: 400 }).update(seed).digest());
	expect(noise.filter(decodeLegacy).length).toBe(0);
});
