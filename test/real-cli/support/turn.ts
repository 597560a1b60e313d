import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { adapterFor, parseAgent } from '../../../activities/agents/harness/registry.ts';
import { savedSettings } from '../../../activities/agents/harness/saved-settings.ts';
import { proberFor } from '../../../activities/agents/resolve-chains.ts';
import { turnRequest } from '../../activities/agents/harness/replay.ts';

/** One turn of a real CLI through its adapter alone. It is ended when the reducer says so, or when `endWhen` does. */
export async function takeTurn(lab, agent, { args = [], endWhen = () => false, ...more } = {}) {
  const entry = { ...parseAgent(agent), args };
  const adapter = adapterFor(entry.harness);
  const request = turnRequest(entry, more);
  const site = siteOf(lab);
  const { file, args: argv, env, stdin } = await adapter.invoke(request, site);
  const reducer = adapter.reducer(request, site);
  const options = { cwd: site.cwd, env, extendEnv: false, input: stdin, reject: false, timeout: 100_000 };
  const child = execa(file, argv, options);
  const review = () => {
    const progress = reducer.progress();
    if (!child.killed && (progress.mustEnd || endWhen(progress))) child.kill();
  };
  for (const stream of ['stdout', 'stderr']) {
    createInterface({ input: child[stream] }).on('line', (line) => reducer.push(stream, line));
  }
  const ticker = setInterval(review, 50);
  const { exitCode = null, signal = null, timedOut } = await child;
  clearInterval(ticker);
  if (timedOut) throw new Error(`${agent} did not end by itself.`);
  return reducer.finish({ code: exitCode, signal, at: Date.now() });
}

/** What a launch does: from now on the lab's turns use the settings as they are at this moment. */
export function launch(lab, cli) {
  lab.settings = join(lab.root, 'saved-settings');
  return savedSettings(cli, siteOf(lab), adapterFor(cli).saveSettings);
}

/** With `access`, the agent is also inspected for such a role, as `doctor` and `run` do. */
export function probe(lab, agent, billing = 'auto', { args = [], access = undefined } = {}) {
  return proberFor({ ...lab.env, PWD: lab.repository }, billing)({ ...parseAgent(agent), args }, access);
}

function siteOf({ repository, env, root, settings }) {
  return { cwd: repository, env, settings, scratch: mkdtempSync(join(root, 'turn-')) };
}
