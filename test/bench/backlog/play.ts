import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { scratchHome } from '../../support/host.ts';
import { ouroborosOn } from '../loops/ouroboros.ts';
import { PEERS, RETRY_MS } from '../loops/peers.ts';
import { startPeer } from '../loops/process.ts';
import { CHECK } from '../night/script.ts';
import { makeStage } from '../night/stage.ts';

/** The host is down when it starts. */
export async function playOuroboros(script) {
  const home = scratchHome();
  const stage = makeStage(script, { files: { 'tasks.md': script.tasks.map((task) => `- [ ] ${task}\n`).join('') } });
  const config = {
    roles: { actor: { timeout: script.timeoutMs / 1000 } },
    checks: [{ name: 'tests', run: CHECK }],
    limits: { backoff: [RETRY_MS / 1000], grace: 0 },
  };
  const run = ouroborosOn(stage, home, { config, charter: null });
  const loop = { branch: 'ouroboros/backlog', kill: () => home.kill(['worker']), hasEnded: () => run.view()?.stopped };
  const [score] = await Promise.all([
    watch(script, stage, loop),
    run.command('run', '--run-name', 'backlog', '--tasks', 'tasks.md', '--parallel', String(script.parallel)),
  ]);
  await run.stop();
  stage.close();
  return score;
}

/** A peer is started again whenever it ends, as after the kill or the limit, until it finds nothing to do. */
export async function playPeer(script, name) {
  const { tasks, timeoutMs, limitMs, parallel } = script;
  const job = { tasks, commit: true, check: CHECK, timeoutMs, outageMs: limitMs, parallel };
  const { files, command } = await PEERS[name](job);
  const stage = makeStage(script, { files });
  let last = { turns: 0, at: 0 };
  function hasMore() {
    const before = last;
    last = { turns: stage.turns().length, at: Date.now() };
    return last.turns > before.turns || before.at < stage.limitedUntil();
  }
  const peer = startPeer(stage, command, { restart: true, hasMore });
  const score = await watch(script, stage, { branch: 'HEAD', kill: peer.kill, hasEnded: peer.hasEnded });
  await peer.stop();
  stage.close();
  if (stage.turns().length === 0) throw new Error(peer.output());
  return score;
}

/** Deals the kill when its turn has begun, and watches the branch until all is there, the loop ends or time is up. */
async function watch(script, stage, { branch, kill, hasEnded }) {
  const began = performance.now();
  let killed = false;
  for (; ; await sleep(200)) {
    if (!killed && stage.turns().includes('kill')) {
      kill();
      killed = true;
    }
    const isOver = hasEnded() || performance.now() - began > script.budgetMs;
    const { good, broken } = await arrived(script, stage, branch);
    const isWhole = good === script.tasks.length && broken === 0;
    if (isWhole || isOver) return { good, broken, isWhole, killed, ms: performance.now() - began };
  }
}

/** A change is broken if it says so, left a conflict unresolved, or has a port that an earlier one has. */
async function arrived({ conflicting, clashing }, { root, env }, branch) {
  const search = ['grep', '', branch, '--', 'changes', 'registry', 'ports'];
  const { stdout } = await execa('git', search, { cwd: root, env, extendEnv: false, lines: true, reject: false });
  const files = {};
  for (const [, path, line] of stdout.map((found) => found.split(':'))) files[path] = [...(files[path] ?? []), line];
  const isSound = (change) =>
    files[`changes/${change}`][0] === 'good' &&
    (!conflicting.includes(change) || files.registry.includes(`change ${change}`)) &&
    (change !== conflicting[1] || !files.registry.some((line) => line.startsWith('<<<<<<<'))) &&
    (change !== clashing[1] || files[`ports/${change}`]?.[0] !== files[`ports/${clashing[0]}`]?.[0]);
  const changes = Object.keys(files).flatMap((path) => /^changes\/(\d+)$/.exec(path)?.[1] ?? []);
  const good = changes.map(Number).filter(isSound).length;
  return { good, broken: changes.length - good };
}
