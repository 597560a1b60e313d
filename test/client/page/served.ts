import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { servePage } from '../../../client/page/server.ts';
import { localRun } from '../../../client/runs/find.ts';
import { statusOf } from '../../../core/journal/select.ts';
import { scratchFolder } from '../../support/scratch.ts';

/** A scratch folder, with this process's Ouroboros home inside it. */
export function scratchWithHome() {
  const folder = scratchFolder();
  vi.stubEnv('OUROBOROS_HOME', join(folder, 'home'));
  onTestFinished(() => vi.unstubAllEnvs());
  return folder;
}

/** The run as it reads while a host is up. */
export function hostedRun(launch) {
  const read = async () => {
    const { view } = await localRun(launch).read();
    return { view, status: statusOf(view, true) };
  };
  return { launch, read };
}

/** Serves the run's page until the test ends. */
export async function serve(run, options = {}) {
  const server = await servePage(run, { port: 0, ...options });
  let closing: Promise<void>;
  const close = () => {
    closing ??= server.close();
    return closing;
  };
  onTestFinished(close);
  const [url] = server.urls;
  const get = async (path) => (await fetch(new URL(path, url))).json();
  return { url, get, close, parts: async () => (await get('update')).parts };
}
