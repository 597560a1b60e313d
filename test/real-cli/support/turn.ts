import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { adapterFor, parseAgent } from '../../../activities/agents/harness/registry.ts';
import { turnRequest } from '../../activities/agents/harness/replay.ts';

/** One turn of a real CLI through its adapter alone. It is ended when the reducer says so, or when `endWhen` does. */
export async function takeTurn(lab, agent, { args = [], endWhen = () => false, ...more } = {}) {
  const entry = { ...parseAgent(agent), args };
  const adapter = adapterFor(entry.harness);
  const request = turnRequest(entry, more);
  const site = { cwd: lab.repository, env: lab.env, scratch: mkdtempSync(join(lab.root, 'turn-')) };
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

export function probe(lab, agent, billing = 'auto') {
  const entry = parseAgent(agent);
  return adapterFor(entry.harness).probe(entry, lab.env, billing);
}
