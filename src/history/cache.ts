/**
 * The index of past sessions: a SQLite database with FTS5. It holds nothing that cannot be read again from the
 * sessions, so it is written without waiting for the disk, and is thrown away when it is damaged.
 */

import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { deflateSync, inflateSync } from "node:zlib";
import type { Period } from "../base/period.ts";
import { terms } from "../text/terms.ts";
import type { Passage } from "./passages.ts";

/** A passage's id is its file's id times this, plus its place in the file, so a search needs no join to pick files. */
const PLACES = 2 ** 20;
const BUSY_MS = 2500;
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
		talk, work, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '.+#'"
	);
	CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab (words, row);`;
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
export interface Place {
	id: number;
	file: number;
	exchange: string;
	abandoned: number;
	since: number;
	until: number;
}

const PLACE = `id, id / ${PLACES} AS file, exchange, abandoned, since, until`;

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
		const statement = this.#statements.get(sql) ?? this.#db.prepare(sql);
		this.#statements.set(sql, statement);
		return statement.all(...values) as Row[];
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
		for (const { id } of this.#all<Place>("DELETE FROM passages WHERE id BETWEEN ? AND ? RETURNING id", ...idsIn(file)))
			this.#all("DELETE FROM words WHERE rowid = ?", BigInt(id));
		for (const [place, { exchange, abandoned, lines }] of passages.entries()) {
			const id = BigInt(file * PLACES + place);
			const times = [lines[0]?.at ?? 0, lines.at(-1)?.at ?? 0];
			const packed = deflateSync(JSON.stringify(lines));
			this.#all("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?)", id, ...times, exchange, Number(abandoned), packed);
			const [talk, work] = [false, true].map((isCall) =>
				lines.flatMap(({ who, text }) => ((who === "call") === isCall ? terms(text).join(" ") : [])).join(" "),
			);
			this.#all("INSERT INTO words (rowid, talk, work) VALUES (?, ?, ?)", id, talk ?? "", work ?? "");
		}
	}

	remove(file: number): void {
		this.fill(file, null, []);
		this.#all("DELETE FROM files WHERE id = ?", file);
	}

	get size(): number {
		return this.#all<{ size: number }>("SELECT count(*) AS size FROM passages")[0]?.size ?? 0;
	}

	/** The number of passages that have the term. */
	frequency(term: string): number {
		return this.#all<{ doc: number }>("SELECT doc FROM vocabulary WHERE term = ?", term)[0]?.doc ?? 0;
	}

	termsFrom(start: string): string[] {
		const sql = "SELECT term FROM vocabulary WHERE term >= ? AND term < ?";
		return this.#all<{ term: string }>(sql, start, `${start}\uffff`).map(({ term }) => term);
	}

	/** The passages that have any of the terms, best first by BM25. */
	matching(anyOf: string[], files: number[], period: Period | undefined, limit: number): Place[] {
		const query = anyOf.map((term) => `"${term.replaceAll('"', '""')}"`).join(" OR ");
		const best = `SELECT rowid AS id, bm25(words, 1, 0.5) AS score FROM words WHERE words MATCH ? AND rowid ${IN_FILES}
			${period ? `AND +rowid IN (${IN_PERIOD})` : ""} ORDER BY score, rowid LIMIT ?`;
		const times = period ? [period.since, period.until] : [];
		const sql = `SELECT ${PLACE} FROM (${best}) JOIN passages USING (id) ORDER BY score`;
		return this.#all(sql, query, JSON.stringify(files), ...times, limit);
	}

	/** Newest first. `size` is that of the packed text. */
	latest(files: number[], { since, until }: Period = ALL_TIME, limit: number): (Place & { size: number })[] {
		const sql = `SELECT ${PLACE}, length(lines) AS size FROM passages INDEXED BY passages_by_time
			WHERE until >= ? AND since < ? AND id ${IN_FILES} ORDER BY until DESC LIMIT ?`;
		return this.#all(sql, since, until, JSON.stringify(files), limit);
	}

	placesIn(file: number): Place[] {
		return this.#all(`SELECT ${PLACE} FROM passages WHERE id BETWEEN ? AND ? ORDER BY id`, ...idsIn(file));
	}

	linesAt({ id }: Place): Passage["lines"] {
		const [row] = this.#all<{ lines: Uint8Array }>("SELECT lines FROM passages WHERE id = ?", id);
		return row ? JSON.parse(inflateSync(row.lines).toString()) : [];
	}
}
