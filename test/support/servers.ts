import { createServer } from "node:http";
import { connect } from "node:net";
import { onTestFinished } from "vitest";

export async function listen(server) {
	await new Promise((done) => server.listen(0, "127.0.0.1", done));
	onTestFinished(() => void server.close());
	return `http://127.0.0.1:${server.address().port}`;
}

/** A proxy that reaches the scripted model alone. */
export async function serveProxy(box) {
	const { host, hostname, port } = new URL(box.model.origin);
	const asked = [];
	const server = createServer().on("connect", ({ url }, socket) => {
		asked.push(url);
		socket.on("error", () => socket.destroy());
		if (url !== host) return socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
		const target = connect(Number(port), hostname).on("error", () => socket.destroy());
		socket.write("HTTP/1.1 200 OK\r\n\r\n");
		socket.pipe(target).pipe(socket);
	});
	return { asked, address: await listen(server) };
}
