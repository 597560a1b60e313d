import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A service on loopback that keeps what it is sent. `answer` gives `{ status, headers, body }`, or `null` to hang. */
export async function endpoint(answer = (_request, _count) => ({})) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const request = {
      method: incoming.method,
      url: incoming.url,
      headers: incoming.headers,
      body: await text(incoming),
    };
    const reply = answer(request, requests.push(request));
    if (reply) response.writeHead(reply.status ?? 200, reply.headers).end(reply.body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);
  const titles = () => requests.map(({ headers }) => headers.title);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, titles, close };
}
