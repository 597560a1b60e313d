import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { CHARTER } from '../../support/night.ts';
import { writeFiles } from '../../support/scratch.ts';

const PATIENCE_MS = 180_000;

/** The built CLI on a site, with Claude Code in every role. */
export function ouroborosOn(site, home, { config = {}, charter = CHARTER } = {}) {
  const cast = ['actor', 'critic', 'scribe'].map((role) => [role, { harness: 'claude', ...config.roles?.[role] }]);
  writeFiles(site.root, {
    '.ouroboros/config.yml': JSON.stringify({ ...config, roles: Object.fromEntries(cast) }),
    ...(charter && { '.ouroboros/goal.md': charter }),
  });
  const { OUROBOROS_TEMPORAL_BIN, OUROBOROS_KEEP_AWAKE } = process.env;
  const env = { ...site.env, OUROBOROS_TEMPORAL_BIN, OUROBOROS_KEEP_AWAKE };
  const command = (...args) => home.ouroboros(args, { cwd: site.root, env, extendEnv: false, reject: true });

  function view() {
    const launch = home.launches().find(({ origin, task }) => origin === site.root && !task);
    return launch && home.view(launch);
  }

  /** Looks seldom, so that looking takes little from what is measured. */
  async function when(condition, patienceMs = PATIENCE_MS) {
    for (const deadline = Date.now() + patienceMs; !condition(); await sleep(250)) {
      if (Date.now() > deadline) throw new Error(`The run never got there.\n${(await command('logs')).stdout}`);
    }
  }

  const stopped = () => when(() => view()?.stopped);

  async function stop() {
    if (view()?.stopped !== null) return;
    await command('stop', '--now');
    await stopped();
  }

  onTestFinished(stop);
  return { command, view, when, stopped, stop };
}
