import { fstatSync } from 'node:fs';
import { UsageError } from '../../core/errors.ts';
import { servePage } from '../page/server.ts';
import { findRun } from '../runs/find.ts';
import { say, warn } from '../terminal/output.ts';

interface ViewOptions {
  port?: string;
  host?: string;
  control?: boolean;
}

/** Serves until it is interrupted. Standard output has the URLs alone, for scripts. */
export async function view(name: string | undefined, { port, host, control }: ViewOptions): Promise<void> {
  if (host === '') throw new UsageError('--host expects an address, such as 0.0.0.0, found nothing.');
  if (control) keepTokenFromAgents();
  const options = { port: parsePort(port), host, control };
  const run = await findRun(name);
  const publicUrl = run.launch?.config.report.url;
  const server = await servePage(run, { ...options, publicUrl });
  const interrupted = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, resolve);
  });
  for (const url of server.urls) say(url);
  const power = control ? 'steer and stop the run, and so give its agents orders' : 'read the run and its diffs';
  if (host || control) warn(`Anyone with this URL can ${power}${host ? ', and the connection is not encrypted' : ''}.`);
  if (publicUrl && options.port === 0)
    warn(`Alerts link to ${publicUrl}, but this page is on any free port. Give --port the one that the link leads to.`);
  if (process.stderr.isTTY) warn('Ctrl-C closes the page, and leaves the run alone.');
  await interrupted;
  await server.close();
}

function keepTokenFromAgents(): void {
  const role = process.env.OUROBOROS_ROLE;
  if (role)
    throw new UsageError(
      `The ${role} may not run "ouroboros view --control" (OUROBOROS_ROLE is set). Only the owner starts or steers a run.`,
    );
  if (fstatSync(1).isFile())
    throw new UsageError(
      'Standard output is a file, where an agent could read the token of --control. Run it in a terminal, such as one of tmux.',
    );
}

function parsePort(text = '0'): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new UsageError(`--port expects a number from 0 to 65535, found "${text}". Leave it out for any free port.`);
}
