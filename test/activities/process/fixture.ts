import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test as base } from 'vitest';
import { startTurn, watchTurn } from '../../../activities/process/start-turn.ts';
import { endTurn } from '../../../activities/process/stop-turn.ts';
import { readOwner } from '../../../activities/process/turn-folder.ts';
import { listFolder, readText } from '../../../activities/store/files.ts';
import { identify } from '../../../activities/store/process-identity.ts';
import { removeFolder, until } from '../../support/scratch.ts';

/** Gives each test a `site` of its own, safe for concurrent tests, whose turns are all ended afterwards. */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
  site: async ({}, use) => {
    const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'ouroboros-test-')));
    await use(siteIn(cwd));
    for (const name of listFolder(join(cwd, 'turns'))) await endTurn(join(cwd, 'turns', name), { background: true });
    await removeFolder(cwd);
  },
});

/** Shell text that starts a script in a new session, as agents start tools, and notes its pid in `<name>.pid`. */
export function tool(name, { script = 'exec sleep 600', env = 'process.env' } = {}) {
  const args = JSON.stringify(['-c', `echo $$ > ${name}.pid; ${script}`]);
  const options = `{ detached: true, stdio: "inherit", env: ${env} }`;
  return `node -e 'child_process.spawn("/bin/sh", ${args}, ${options}).unref()'; ${waitFor(`${name}.pid`)}`;
}

export function waitFor(file) {
  return `until [ -s ${file} ]; do sleep 0.05; done`;
}

export const HANG = 'echo $$ > agent.pid; exec sleep 600';

export const isAlive = (pid) => identify(pid) !== null;
export const supervisorOf = (folder) => readOwner(folder).supervisor.pid;
export const ended = (folder) => watchTurn(folder, new AbortController().signal);

function siteIn(cwd) {
  let turns = 0;
  const site = {
    cwd,
    newFolder: () => join(cwd, 'turns', String(++turns)),
    read: (file) => readText(join(cwd, file)),
    pidOf: (name) => until(() => Number(site.read(`${name}.pid`))),
    spec(script, { prompt = 'Do the work.', entry = {}, env = {}, ...rest } = {}) {
      const command = ['/bin/sh', '-c', script];
      const request = {
        entry: { harness: 'command', model: null, effort: null, args: [], env: {}, command, ...entry },
        access: 'write',
        prompt,
        asGoal: false,
        resume: null,
        billing: 'auto',
        allowOverage: false,
      };
      const limits = { timeoutMs: 100_000, idleTimeoutMs: null, keepBackground: false };
      return { request, cwd, env: { PATH: process.env.PATH, HOME: cwd, ...env }, ...limits, ...rest };
    },
    async start(script, options) {
      const folder = site.newFolder();
      await startTurn(folder, site.spec(script, options));
      return folder;
    },
    async run(script, options) {
      const folder = await site.start(script, options);
      return { folder, ...(await ended(folder)).result };
    },
  };
  return site;
}
