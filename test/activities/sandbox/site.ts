import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { startTurn, watchTurn } from '../../../activities/process/start-turn.ts';
import { endTurn } from '../../../activities/process/stop-turn.ts';
import { outputTail } from '../../../activities/process/turn-folder.ts';
import { readJson } from '../../../activities/store/files.ts';
import { shellEntry } from '../../../activities/workspace/run-command.ts';
import { planSandbox } from '../../../activities/workspace/sandbox/plan.ts';
import { enforceGuards } from '../../../activities/workspace/sandbox/turn.ts';
import { defaultConfig } from '../../../core/config/schema.ts';
import { attempts, resultsOf } from '../../support/sandbox.ts';
import { makeRepository, scratchFolder, writeFiles } from '../../support/scratch.ts';

/** A user's home, an Ouroboros home and a repository, and commands that run there under a real supervisor. */
export function sandboxSite({ files, inHome = {} } = {}) {
  const root = scratchFolder();
  const [home, ownHome] = [join(root, 'home'), join(root, 'home/state')];
  mkdirSync(ownHome, { recursive: true });
  writeFiles(home, inHome);
  vi.stubEnv('OUROBOROS_HOME', ownHome);
  onTestFinished(() => void vi.unstubAllEnvs());
  const dir = makeRepository(join(root, 'project'), files);
  let turns = 0;

  /** With `sandbox: false` it is the control. */
  async function start(script, { sandbox = {}, access = 'write', temporal = [], cwd = dir, ...more } = {}) {
    const env = { PATH: process.env.PATH, HOME: home, ...more.env };
    const folder = join(ownHome, 'turns', String(++turns));
    const config = { ...defaultConfig().sandbox, ...sandbox };
    const caches = join(ownHome, 'caches');
    const request = { dir: cwd, origin: more.origin, sandbox: config, env, access, caches, temporal };
    const plan = sandbox && (await planSandbox(request));
    await startTurn(folder, {
      request: { entry: shellEntry(script), access, prompt: '', asGoal: false, resume: null },
      ...{ cwd, env, timeoutMs: more.timeoutMs ?? 60_000, idleTimeoutMs: null, keepBackground: false },
      ...more.spec,
      sandbox: plan ? { ...plan.policy, harnessHome: join(ownHome, 'harness') } : undefined,
    });
    onTestFinished(async () => {
      await endTurn(folder);
      if (plan) rmSync(plan.policy.temp, { recursive: true, force: true });
    });
    async function finish() {
      const { result } = await watchTurn(folder, new AbortController().signal);
      const moved = plan ? await enforceGuards(cwd, plan.guards, join(folder, 'set-aside')) : [];
      const refusals = readJson(join(folder, 'refusals.json')) ?? [];
      return { ...result, folder, moved, refusals, output: outputTail(folder, 20_000) };
    }
    return { folder, finish };
  }

  const run = async (script, options) => (await start(script, options)).finish();
  async function attempt(commands, options) {
    const ended = await run(attempts(commands), options);
    return { ...ended, ...resultsOf(ended.output) };
  }
  return { root, home, ownHome, dir, start, run, attempt };
}
