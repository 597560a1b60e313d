import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { messages, responses } from './dialects.ts';
import { answer, stepFor } from './steps.ts';

/**
 * A scripted model on loopback. Each CLI has a base URL of its own, `${url}/${cli}`.
 *
 * `script` is a function, which may be async, from a request to a step (see steps.ts). A request is
 * `{ cli, model, effort, prompt, toolResults, credential, url, body }`: `prompt` is all that the user has said in the
 * session, and `toolResults` what its tools have returned, so a script can tell the role and how far it has got.
 */
export async function startModelServer(node) {
  const model = { script: () => answer('Done.'), requests: [] };
  const server = createServer(async (req, res) => {
    const raw = await buffer(req).catch(() => null);
    const [, cli, ...path] = req.url.split('?')[0].split('/');
    const dialect = req.method === 'POST' && { messages, responses }[path.at(-1)];
    if (!raw || !dialect) return sendJson(res, 404, {}, {});
    const body = JSON.parse(req.headers['content-encoding'] === 'zstd' ? unzstd(raw, node) : raw);
    const credential = req.headers['x-api-key'] ?? req.headers.authorization?.replace('Bearer ', '');
    const request = { cli, model: body.model, credential, url: req.url, body, ...dialect.read(body) };
    const id = model.requests.push(request);
    const step = stepFor(cli, await model.script(request));
    const headers = { ...step.headers, ...(step.usage && dialect.usageHeaders(step.usage)) };
    if (step.limit) return sendJson(res, 429, headers, dialect.limitError(step.usage.resetsAt));
    if (step.status) return sendJson(res, step.status, headers, step.body);
    res.writeHead(200, { 'content-type': 'text/event-stream', ...headers });
    for (const event of dialect.events(step, id, body.model)) {
      res.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    }
    res.end();
  });
  // This status makes a client that tries WebSockets first fall back at once.
  server.on('upgrade', (_, socket) => socket.on('error', () => {}).end('HTTP/1.1 426 Upgrade Required\r\n\r\n'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(model, {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  });
}

function sendJson(res, status, headers, body) {
  res.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

/** Node 20 has no zstd, but the Node that runs the CLIs has. */
function unzstd(input, node) {
  return execFileSync(node, ['-e', 'process.stdin.pipe(zlib.createZstdDecompress()).pipe(process.stdout)'], { input });
}
