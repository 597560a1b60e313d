import { setTimeout as sleep } from 'node:timers/promises';
import { homeOn } from '../builds.ts';
import { ouroborosOn } from '../loops/ouroboros.ts';
import { PEERS, RETRY_MS } from '../loops/peers.ts';
import { startPeer } from '../loops/process.ts';
import { CHECK } from './script.ts';
import { makeStage } from './stage.ts';

/**
 * Sets up a build of Ouroboros, and gives the function that plays its night. The host is down when the night starts.
 * That function calls `begun` once the first turn has.
 */
export async function prepareOuroboros(script, { build, config: settings }) {
  const home = await homeOn(build);
  const stage = makeStage(script);
  const config = {
    roles: { actor: { timeout: script.timeoutMs / 1000 } },
    checks: [{ name: 'tests', run: CHECK }],
    limits: { backoff: [RETRY_MS / 1000], grace: 0 },
    stop: { on_done_accepted: 1, after: (2 * script.budgetMs) / 1000 },
    ...settings,
  };
  const run = ouroborosOn(stage, home, { config });
  return async (begun) => {
    const loop = { begun, kill: () => home.kill(['worker']) };
    const [score] = await Promise.all([watch(script, stage, loop), run.command('run')]);
    await run.stop();
    await home.end();
    stage.close();
    return score;
  };
}

/** The same for a peer. One that is `helped` is restarted when it fails, and has a timeout even if it offers none. */
export async function preparePeer(script, name, helped) {
  const { tasks, timeoutMs, limitMs } = script;
  const { files, command } = await PEERS[name]({ tasks, commit: true, check: CHECK, timeoutMs, outageMs: limitMs });
  const stage = makeStage(script, { files, guarded: helped && name === 'ralphy' });
  return async (begun) => {
    const peer = startPeer(stage, command, { restart: helped });
    const score = await watch(script, stage, { begun, kill: peer.kill });
    const endedAt =
      !peer.running() && score.inTime.good < tasks.length && stage.turns().findLast((turn) => turn !== 'work');
    await peer.stop();
    stage.close();
    if (stage.turns().length === 0) throw new Error(peer.output());
    return { ...score, endedAt };
  };
}

/** Deals the kill when its turn has begun, and counts what has landed at the two times that matter. */
async function watch({ perfectMs, budgetMs }, stage, { begun, kill }) {
  const deadline = Date.now() + budgetMs;
  const counts = Promise.all([perfectMs, budgetMs].map((ms) => sleep(ms).then(stage.landed)));
  while (Date.now() < deadline && stage.turns().length === 0) await sleep(200);
  begun();
  while (Date.now() < deadline && !stage.turns().includes('kill')) await sleep(200);
  const killed = stage.turns().includes('kill');
  if (killed) kill();
  const [atPace, inTime] = await counts;
  return { atPace, inTime, killed };
}
