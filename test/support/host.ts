import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { readView } from '../../activities/store/journal.ts';
import { allRuns } from '../../activities/store/runs.ts';
import { connect } from '../../worker/cluster/connect.ts';
import { hostState } from '../../worker/host/state.ts';
import { scratchFolder } from './scratch.ts';

export const CLI = fileURLToPath(new URL('../../dist/ouroboros.js', import.meta.url));

/** A home of its own, whose host is ended with the test. `variables` go to every command run in it. */
export function scratchHome(variables = {}, name = 'home') {
  const home = homeAt(join(scratchFolder(), name), variables);
  // Hooks run last to first, so this comes before the folder's removal.
  onTestFinished(home.end);
  return home;
}

export function homeAt(folder, variables = {}) {
  const env = { OUROBOROS_HOME: folder, ...variables };

  /** Runs the built CLI. It resolves whatever the exit code. */
  function ouroboros(args, { cli = CLI, ...options } = {}) {
    return execa(process.execPath, [cli, ...args], { reject: false, ...options, env: { ...env, ...options.env } });
  }

  /** Calls synchronous product code as if this process had been started in the home. */
  function inside(call) {
    const before = process.env.OUROBOROS_HOME;
    process.env.OUROBOROS_HOME = folder;
    try {
      return call();
    } finally {
      if (before === undefined) delete process.env.OUROBOROS_HOME;
      else process.env.OUROBOROS_HOME = before;
    }
  }

  const state = () => inside(hostState);

  /** Kills some of `host`, `server` and `worker`; by default all three, as a power cut would. */
  function kill(names = ['host', 'worker', 'server'], signal = 'SIGKILL') {
    const { pids } = state();
    for (const pid of names.map((part) => pids[part]).filter(Boolean)) {
      try {
        process.kill(pid, signal);
      } catch (error) {
        if (error.code !== 'ESRCH') throw error;
      }
    }
  }

  /** A Temporal client for the running host's cluster, closed with the test. */
  async function client() {
    const connected = await connect(state().cluster);
    onTestFinished(() => connected.connection.close());
    return connected;
  }

  /** The host goes first, or it would restart the rest. */
  async function end() {
    while (Object.values(state().pids).some(Boolean)) {
      kill();
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  }

  const launches = () => inside(allRuns);
  const view = ({ runId }) => inside(() => readView(runId));
  return { folder, env, ouroboros, inside, state, kill, client, end, launches, view };
}
