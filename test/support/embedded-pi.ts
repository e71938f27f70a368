/** Somebody else's program, with one Pi session in each folder that it is given. */

import { createAgentSession } from "@earendil-works/pi-coding-agent";

const sessions = [];
for (const cwd of process.argv.slice(2)) {
	const { session } = await createAgentSession({ cwd });
	await session.bindExtensions({});
	sessions.push(session);
}
await Promise.all(sessions.map((session) => session.prompt("install lodash")));
for (const session of sessions) session.dispose();
