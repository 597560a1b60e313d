import { UsageError } from '../../core/errors.ts';
import { servePage } from '../page/server.ts';
import { findRun } from '../runs/find.ts';
import { say, warn } from '../terminal/output.ts';

/** Serves until it is interrupted. Standard output has the URLs alone, for scripts. */
export async function view(name: string | undefined, { port, host }: { port?: string; host?: string }): Promise<void> {
  if (host === '') throw new UsageError('--host expects an address, such as 0.0.0.0, found nothing.');
  const address = { port: parsePort(port), host };
  const server = await servePage(await findRun(name), address);
  const interrupted = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, resolve);
  });
  for (const url of server.urls) say(url);
  if (host) warn('Anyone with this URL can read the run and its diffs, and the connection is not encrypted.');
  if (process.stderr.isTTY) warn('Ctrl-C closes the page, and leaves the run alone.');
  await interrupted;
  await server.close();
}

function parsePort(text = '0'): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new UsageError(`--port expects a number from 0 to 65535, found "${text}". Leave it out for any free port.`);
}
