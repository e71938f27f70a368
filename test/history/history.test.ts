import { DatabaseSync } from "node:sqlite";
import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { parsePeriod } from "../../src/base/period.ts";
import { localDay } from "../../src/base/time.ts";
import { Cache } from "../../src/history/cache.ts";
import { stretchOf } from "../../src/history/excerpts.ts";
import { sessionPassages } from "../../src/history/passages.ts";
import { eraserOf } from "../../src/history/purged.ts";
import { fingerprint, purgeHash } from "../../src/learn/purge-hash.ts";
import { readQuestion } from "../../src/recall/question.ts";

const midnight = (day) => new Date(`${day}T00:00`).getTime();
const OPEN = Number.MAX_SAFE_INTEGER;

test.for([
	["2026-07-05", midnight("2026-07-05"), midnight("2026-07-06")],
	["２０２６/7/5", midnight("2026-07-05"), midnight("2026-07-06")],
	["2026-12", midnight("2026-12-01"), midnight("2027-01-01")],
	["2026-07-01 to 2026-07-05", midnight("2026-07-01"), midnight("2026-07-06")],
	["since 2026-07-01", midnight("2026-07-01"), OPEN],
	["..2026-07-01", 0, midnight("2026-07-02")],
	[" Yesterday ", midnight(localDay(1)), midnight(localDay(0))],
	["last 2 weeks", midnight(localDay(14)), OPEN],
])("the period %s", ([text, since, until]) => {
	expect(parsePeriod(text)).toEqual({ since, until });
});

test.for(["soon", "2026-13", "2026-02-30", "2026-07-05..2026-07-01", "1d..2d..3d"])("%s is not a period", (text) => {
	expect(() => parsePeriod(text)).toThrow(`"${text}" is not a period`);
});

test.for([
	"",
	"what did we do?",
	"What do you know about this project",
	"last session",
	"昨天我们做了什么",
	"昨日何をした",
])("'%s' asks for a list", (text) => {
	expect(readQuestion(text).query).toBe("");
});

test.for(["session", "go get", "锁", "what did we say about Adyen yesterday?"])(
	"'%s' is searched for at any date",
	(text) => {
		expect(readQuestion(text)).toEqual({ query: text, period: undefined });
	},
);

function keptOfError(text) {
	return sessionPassages([[{ steps: [{ role: "error", text }] }]], String)[0].lines[0].text;
}

test("a rare error code is kept among many of another, and output with no telling line keeps its end", () => {
	const many = Array.from({ length: 200 }, (_, line) => `a.ts(${line}): error TS2304: Cannot find a name`);
	expect(keptOfError([...many, "b.ts(1): error TS7006: implicit any", ...many].join("\n"))).toContain(
		"TS7006: implicit",
	);
	expect(keptOfError(`${"step\n".repeat(200)}it went wrong`)).toBe("step\nstep\nstep\nit went wrong");
});

test("a stretch is word for word, fits its room, and has the match", () => {
	const filler = fc.array(fc.constantFrom("a ", "word ", "\n", "数据库 ", "x.y "), { maxLength: 300, size: "max" });
	const holds = fc.property(filler, filler, fc.integer({ min: 40, max: 400 }), (before, after, room) => {
		const text = `${before.join("")}kafka ${after.join("")}`;
		const stretch = stretchOf(text, new Set(["kafka"]), room);
		expect(stretch).toContain("kafka");
		expect(stretch.length).toBeLessThanOrEqual(room);
		expect(text).toContain(stretch.replaceAll("…", ""));
	});
	fc.assert(holds, { seed: 1 });
});

const HOST = "The staging host is called bluewhale";

test.for([
	[HOST, "Note the staging host is called bluewhale", "Note (purged)"],
	[HOST, "FYI: the STAGING host is\ncalled `bluewhale` since May. Deploy.", "FYI: (purged)` since May. Deploy."],
	[HOST, `echo "${HOST}" && echo "${HOST}"`, 'echo "(purged)" && echo "(purged)"'],
	[HOST, "Our staging host: we called it bluewhale. Deploy.", "(purged). Deploy."],
	[HOST, "Note the staging host is called orca", "Note the staging host is called orca"],
	["Ask Ana. She has the keys.", "Tip: ask Ana. She has the keys.", "Tip: (purged)."],
	["测试服务器叫蓝鲸", "请注意测试服务器叫蓝鲸。", "请注意(purged)。"],
])("with '%s' purged, %j reads %j", ([summary, text, left]) => {
	expect(eraserOf([purgeHash(summary)])(text)).toBe(left);
});

test("a purge of release 1.0 holds with words before the summary too", () => {
	expect(eraserOf([fingerprint(HOST)])(`Important note: ${HOST}. Deploy.`)).toBe("(purged). Deploy.");
});

test("a Node without FTS5 is named as the cause", () => {
	const { prepare } = DatabaseSync.prototype;
	const spy = vi.spyOn(DatabaseSync.prototype, "prepare").mockImplementation(function (sql) {
		return prepare.call(this, sql.replace("ENABLE_FTS5", "ENABLE_NOTHING"));
	});
	onTestFinished(() => spy.mockRestore());
	expect(() => new Cache("")).toThrow(/built without SQLite's FTS5.*Node 24/);
});
