/**
 * The index of past sessions: a SQLite database with FTS5. It holds nothing that cannot be read again from the
 * sessions, so it is written without waiting for the disk, and is thrown away when it is damaged.
 */

import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { deflateSync, inflateSync } from "node:zlib";
import { cached } from "../base/objects.ts";
import type { Period } from "../base/period.ts";
import { terms } from "../text/terms.ts";
import type { Line, Passage } from "./passages.ts";

/** A passage's id is its file's id times this, plus its place in the file, so a search needs no join to pick files. */
const PLACES = 2 ** 20;
const LATEST_PASSAGES = 2000;
const ABANDONED_WEIGHT = 0.8;
const BUSY_MS = 2500;
const NO_FTS5 = `Node ${process.versions.node} was built without SQLite's FTS5, which the search of past sessions needs. Run Pi with Node 24 or later, or set searchSessions to false. Lessons work as usual.`;
const ALL_TIME: Period = { since: 0, until: Number.MAX_SAFE_INTEGER };

/** FTS5 is given our own terms with spaces between them, so that sessions are matched just as lessons are. */
const SCHEMA = `
	CREATE TABLE IF NOT EXISTS files (
		id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, version TEXT, session TEXT, cwd TEXT, began REAL, edition TEXT
	);
	CREATE TABLE IF NOT EXISTS passages (
		id INTEGER PRIMARY KEY, since INTEGER, until INTEGER, exchange TEXT, abandoned INTEGER, lines BLOB
	);
	CREATE INDEX IF NOT EXISTS passages_by_time ON passages (until, since);
	CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
		answered, typed, work, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '.+#'"
	);
	CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab (words, row);`;
/** Whose lines go into each column of `words`. What the user said counts double, and a command or a path counts half. */
const COLUMNS: Line["who"][][] = [
	["agent", "error"],
	["user", "reply", "name"],
	["call", "attached"],
];
const SCORE = "-bm25(words, 1, 2, 0.5)";
const IN_FILES = `/ ${PLACES} IN (SELECT value FROM json_each(?))`;
const IN_PERIOD = "SELECT id FROM passages WHERE until >= ? AND since < ?";

export interface CachedFile {
	id: number;
	path: string;
	/** The state of the file when its header was read. */
	version: string;
	session: string;
	cwd: string;
	began: number;
	/** What its passages were made from. Null until they have been made. */
	edition: string | null;
}

/** Where a passage is, without its text. */
export interface PassagePlace {
	id: number;
	file: number;
	exchange: string;
	abandoned: number;
	since: number;
	until: number;
}

const FILE = `id / ${PLACES} AS file`;
const BEGAN = `(SELECT began FROM files WHERE files.id = passages.id / ${PLACES})`;

function idsIn(file: number): [number, number] {
	return [file * PLACES, (file + 1) * PLACES - 1];
}

export class Cache {
	readonly #db: DatabaseSync;
	readonly #statements = new Map<string, StatementSync>();

	/** An empty path gives a private database that vanishes when it is closed. */
	constructor(path: string) {
		this.#db = new DatabaseSync(path);
		try {
			if (this.#all("SELECT 1 WHERE sqlite_compileoption_used('ENABLE_FTS5')").length === 0) throw new Error(NO_FTS5);
			this.#db.exec(`PRAGMA busy_timeout = ${BUSY_MS}; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON`);
			if (this.#all("SELECT 1 FROM sqlite_master WHERE name = 'vocabulary'").length === 0)
				this.change(() => this.#db.exec(SCHEMA));
		} catch (error) {
			this.close();
			throw error;
		}
	}

	close(): void {
		this.#db.close();
	}

	#all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
		return cached(this.#statements, sql, () => this.#db.prepare(sql)).all(...values) as Row[];
	}

	#transaction<T>(begin: string, action: () => T): T {
		this.#db.exec(begin);
		try {
			const result = action();
			this.#db.exec("COMMIT");
			return result;
		} finally {
			if (this.#db.isTransaction) this.#db.exec("ROLLBACK");
		}
	}

	change<T>(action: () => T): T {
		return this.#transaction("BEGIN IMMEDIATE", action);
	}

	/** No other Pi's change lands while `action` reads. */
	view<T>(action: () => T): T {
		return this.#transaction("BEGIN", action);
	}

	files(): CachedFile[] {
		// One JSON text crosses from SQLite several times faster than thousands of rows.
		const fields = ["id", "path", "version", "session", "cwd", "began", "edition"].map((name) => `'${name}', ${name}`);
		const [row] = this.#all<{ files: string }>(`SELECT json_group_array(json_object(${fields})) AS files FROM files`);
		return JSON.parse(row?.files ?? "[]");
	}

	note({ path, version, session, cwd, began }: Omit<CachedFile, "id" | "edition">): CachedFile {
		const sql = `INSERT INTO files (path, version, session, cwd, began) VALUES (?, ?, ?, ?, ?) ON CONFLICT (path) DO UPDATE
			SET version = excluded.version, session = excluded.session, cwd = excluded.cwd, began = excluded.began RETURNING *`;
		return this.#all<CachedFile>(sql, path, version, session, cwd, began)[0] as CachedFile;
	}

	/** Replaces the passages of a file, unless another Pi has removed the file meanwhile. */
	fill(file: number, edition: string | null, passages: Passage[]): void {
		if (this.#all("UPDATE files SET edition = ? WHERE id = ? RETURNING id", edition, file).length === 0) return;
		for (const { id } of this.#all<PassagePlace>(
			"DELETE FROM passages WHERE id BETWEEN ? AND ? RETURNING id",
			...idsIn(file),
		))
			this.#all("DELETE FROM words WHERE rowid = ?", BigInt(id));
		for (const [place, { exchange, abandoned, lines }] of passages.entries()) {
			const id = BigInt(file * PLACES + place);
			const times = lines.map(({ at }) => at);
			const packed = deflateSync(JSON.stringify(lines));
			const row = [Math.min(...times), Math.max(...times), exchange, Number(abandoned), packed];
			this.#all("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?)", id, ...row);
			const columns = COLUMNS.map((speakers) =>
				lines.flatMap(({ who, text }) => (speakers.includes(who) ? terms(text).join(" ") : [])).join(" "),
			);
			this.#all("INSERT INTO words (rowid, answered, typed, work) VALUES (?, ?, ?, ?)", id, ...columns);
		}
	}

	remove(file: number): void {
		this.fill(file, null, []);
		this.#all("DELETE FROM files WHERE id = ?", file);
	}

	/** The number of passages that have the term. */
	frequency(term: string): number {
		return this.#all<{ doc: number }>("SELECT doc FROM vocabulary WHERE term = ?", term)[0]?.doc ?? 0;
	}

	termsFrom(start: string): string[] {
		const sql = "SELECT term FROM vocabulary WHERE term >= ? AND term < ?";
		return this.#all<{ term: string }>(sql, start, `${start}\uffff`).map(({ term }) => term);
	}

	/** The passages that match an FTS5 query. The best come first, then the newest, then those of the oldest session. */
	matching(
		query: string,
		files: number[],
		period: Period | undefined,
		limit: number,
	): (PassagePlace & { score: number })[] {
		const best = `SELECT rowid AS id, ${SCORE} AS relevance FROM words WHERE words MATCH ? AND rowid ${IN_FILES}
			${period ? `AND +rowid IN (${IN_PERIOD})` : ""} ORDER BY relevance DESC, rowid LIMIT ${limit}`;
		const sql = `SELECT id, ${FILE}, exchange, abandoned, since, until, relevance * iif(abandoned, ${ABANDONED_WEIGHT}, 1) AS score
			FROM (${best}) JOIN passages USING (id) ORDER BY score DESC, until DESC, ${BEGAN}`;
		return this.#all(sql, query, JSON.stringify(files), ...(period ? [period.since, period.until] : []));
	}

	/** A place for each exchange that was not abandoned, newest first. `size` is that of its packed text. */
	latest(files: number[], { since, until }: Period = ALL_TIME): (PassagePlace & { size: number })[] {
		const latest = `SELECT id FROM passages INDEXED BY passages_by_time
			WHERE until >= ? AND since < ? AND id ${IN_FILES} ORDER BY until DESC LIMIT ${LATEST_PASSAGES}`;
		const sql = `SELECT id, ${FILE}, exchange, abandoned, min(since) AS since, max(until) AS until, sum(length(lines)) AS size
			FROM passages WHERE id IN (${latest}) AND NOT abandoned GROUP BY file, exchange ORDER BY until DESC, ${BEGAN}`;
		return this.#all(sql, since, until, JSON.stringify(files));
	}

	placesAt(files: number[], time: number): PassagePlace[] {
		const sql = `SELECT id, ${FILE}, exchange, abandoned, since, until FROM passages
			WHERE ? BETWEEN since AND until AND id ${IN_FILES} ORDER BY id`;
		return this.#all(sql, time, JSON.stringify(files));
	}

	/** The lines of the place's exchange, and of the passages within `reach` of it that were not abandoned. */
	linesAround({ id, file, exchange }: PassagePlace, reach: number): Line[] {
		const sql = `SELECT lines FROM passages WHERE id BETWEEN ? AND ?
			AND (exchange = ? OR (NOT abandoned AND abs(id - ?) <= ?)) ORDER BY id`;
		return this.#all<{ lines: Uint8Array }>(sql, ...idsIn(file), exchange, id, reach).flatMap(({ lines }) =>
			JSON.parse(inflateSync(lines).toString()),
		);
	}
}
