import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { fetchRepository } from "../../src/sync/remote.ts";
import { parseUrl, withoutCredentials } from "../../src/sync/url.ts";
import { tempFolder } from "../support/fixtures.ts";

test("a server that never answers is given up on, and git is stopped", async () => {
	const server = createServer().listen(0, "127.0.0.1");
	await once(server, "listening");
	vi.stubEnv("HOME", tempFolder());
	vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
	onTestFinished(() => {
		vi.useRealTimers().unstubAllEnvs();
		server.close();
	});
	const url = `git://127.0.0.1:${server.address().port}/lessons.git`;
	const failure = fetchRepository(url, join(tempFolder(), "git")).catch((error) => error.message);
	const [socket] = await once(server, "connection");
	const ended = once(socket.resume(), "end");
	vi.runAllTimers();
	expect(await failure).toMatch(/Your lessons are as they were\.\n.*no answer within 120 seconds/s);
	await ended;
});

test.each([
	["git@example.com:me/lessons.git", "git@example.com:me/lessons.git"],
	["https://example.com/me/lessons", "https://example.com/me/lessons"],
	['"../my lessons.git"', "/home/me/my lessons.git"],
	["./-lessons", "/home/me/shop/-lessons"],
])("%s is the repository %s", (typed, url) => {
	expect(parseUrl(typed, "/home/me/shop")).toBe(url);
});

test.each(["-u", '""', "https://example.com/a --force", "a\nb"])("%j is no repository", (typed) => {
	expect(() => parseUrl(typed, "/home/me")).toThrow("not a git URL");
});

test("credentials are taken out wherever git repeats them", () => {
	const url = "https://me:p@ssword-one@example.com/x?token=two";
	const said = `unable to access '${url}': p@ssword-one was refused`;
	expect(withoutCredentials(said, url)).toBe("unable to access 'https://example.com/x': [secret] was refused");
});
