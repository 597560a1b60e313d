import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { gzipSync } from 'node:zlib';
import { hasCode, messageOf, UsageError } from '../../core/errors.ts';
import { printable } from '../../core/text.ts';
import type { FoundRun } from '../runs/find.ts';
import { type Access, type AccessOptions, accessFor, isOwnHost, mayRead, whyNotAllowed } from './access.ts';
import { readAction, runAction } from './actions.ts';
import { lockedDocument, NEEDS_TOKEN } from './document.ts';
import { openReader } from './reader.ts';
import { plain, type Reply, route } from './routes.ts';
import { taskReaders, taskRun } from './task-readers.ts';

export interface PageServer {
  /** One for each address that it can be reached at. */
  urls: string[];
  close(): Promise<void>;
}

/** Serves the run's live page, on loopback unless a host is given. Port 0 is any free one. */
export async function servePage(run: FoundRun, options: AccessOptions & { port: number }): Promise<PageServer> {
  const { port, host } = options;
  const access = accessFor(options);
  const reader = openReader(run);
  const tasks = taskReaders(run);
  const respond = async (request: IncomingMessage): Promise<Reply> => {
    const { headers, method, url = '/' } = request;
    if (!isOwnHost(access, headers.host)) return plain(403, 'Open the page at the URL that "ouroboros view" printed.');
    const [path = '', search] = url.split('?');
    const query = new URLSearchParams(search);
    const task = query.get('task');
    if (access.control && method === 'POST' && path === '/action') {
      const refusal = whyNotAllowed(access, headers);
      return refusal
        ? plain(403, refusal)
        : plain(200, printable(await runAction(task ? await taskRun(run, task) : run, await readAction(request))));
    }
    if (!mayRead(access, query.get('token'))) return path === '/' ? locked() : plain(403, NEEDS_TOKEN);
    if (method !== 'GET' && method !== 'HEAD') return plain(405, 'The page is read-only.');
    return route(
      task ? await tasks.get(task) : reader,
      path,
      query,
      access.read === null ? null : { read: access.read, control: access.control !== null },
    );
  };
  const answer = (request: IncomingMessage): Promise<Reply> =>
    respond(request).catch((error) => plain(error instanceof UsageError ? 400 : 500, printable(messageOf(error))));
  const server = createServer(async (request, response) => send(request, response, await answer(request)));
  try {
    await once(server.listen(port, host ?? '127.0.0.1'), 'listening');
  } catch (error) {
    throw listenError(error, port, host);
  }
  const close = async (): Promise<void> => {
    server.close();
    server.closeAllConnections();
    await once(server, 'close');
    await Promise.all([reader.close(), tasks.close()]);
  };
  return { urls: urlsOf(server.address() as AddressInfo, access), close };
}

function locked(): Reply {
  const { html, policy } = lockedDocument();
  return { status: 403, type: 'text/html', body: html, policy };
}

function send(request: IncomingMessage, response: ServerResponse, { status, type, body, policy }: Reply): void {
  const zipped = body.length > 16_384 && /\bgzip\b/.test(String(request.headers['accept-encoding']));
  response.writeHead(status, {
    'Content-Type': `${type}; charset=utf-8`,
    'Content-Security-Policy': `${policy ?? "default-src 'none'"}; frame-ancestors 'none'`,
    'Cache-Control': 'no-store',
    'Cross-Origin-Resource-Policy': 'same-origin',
    'Referrer-Policy': 'no-referrer',
    'X-Content-Type-Options': 'nosniff',
    ...(zipped && { 'Content-Encoding': 'gzip' }),
  });
  response.end(zipped ? gzipSync(body, { level: 1 }) : body);
}

function urlsOf({ address, port }: AddressInfo, access: Access): string[] {
  const everywhere = address === '0.0.0.0' || address === '::';
  const outward = Object.values(networkInterfaces()).flatMap(
    (entries = []) => entries.find(({ family, internal }) => family === 'IPv4' && !internal)?.address ?? [],
  );
  const hosts = everywhere ? [...outward, '127.0.0.1'] : [access.host ?? address];
  const own = hosts.map((host) => `http://${isIPv6(host) ? `[${host}]` : host}:${port}/`);
  const token = access.control ?? access.read;
  const urls = new Set([...own, ...(access.publicUrl ? [access.publicUrl.href] : [])]);
  return [...urls].map((url) => (token ? `${url}?token=${token}` : url));
}

function listenError(error: unknown, port: number, host: string | undefined): unknown {
  if (hasCode(error, 'EADDRINUSE', 'EACCES')) {
    const cause = hasCode(error, 'EACCES') ? 'needs privileges' : 'is in use';
    return new UsageError(`Port ${port} ${cause}. Choose another with --port, or leave it out for any free one.`);
  }
  if (hasCode(error, 'EADDRNOTAVAIL', 'ENOTFOUND', 'EAI_AGAIN', 'EINVAL')) {
    return new UsageError(`--host expects an address of this machine, found "${host}". 0.0.0.0 means all of them.`);
  }
  return error;
}
