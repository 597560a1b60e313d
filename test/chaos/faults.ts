import { basename, dirname, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readOwner } from '../../activities/process/turn-folder.ts';
import { isRunning } from '../../activities/store/process-identity.ts';
import { freezeEverything, hostProcesses, killAll, killAtOnce, latestClaim, signalAll } from '../support/outage.ts';
import { git, until } from '../support/scratch.ts';
import { loseNetwork } from './cast.ts';
import { chooseDamage } from './state-files.ts';

/** The first is past the heartbeat timeout. */
const FREEZES_MS = [6500, 2000, 2000, 300, 300];
/** The last is longer than a run may stand still without saying why. */
const OUTAGES_MS = [1000, 1000, 5000, 5000, 12_000, 65_000];
const ROUND = 12;

const named =
  (...names) =>
  ({ home }) =>
    hostProcesses(home, names);
const supervisor = ({ run }) => [latestClaim(run)?.supervisor ?? []].flat();
const kill =
  (...targets) =>
  async (scene) => ({ killed: await killAll(targets.flatMap((target) => target(scene))) });
const killEverything = async ({ home, runs }) => ({ killed: await killAtOnce(home, runs) });

function freeze(target) {
  return async (scene) => {
    const frozen = target(scene);
    signalAll(frozen, 'SIGSTOP');
    await sleep(scene.dice.pick(FREEZES_MS));
    signalAll(frozen, 'SIGCONT');
  };
}

async function cutPower({ home, runs, disk, dice }) {
  const killed = await killAtOnce(home, runs);
  return { killed: [...killed, ...(await disk.cutPower({ afterJournalCommit: dice.chance(0.5) }))], powerCut: true };
}

function collectGarbage({ run }) {
  try {
    // Unless git flushes packed-refs, a power cut can lose the user's own branches, which no loop could prevent.
    git(run.root, '-c', 'core.fsync=reference', 'gc', '--quiet', '--prune=now');
    return { pruned: run.root };
  } catch (error) {
    // It may find a ref locked, as beside any other git command.
    return { pruned: run.root, detail: `it failed: ${error.stderr.split('\n')[0]}` };
  }
}

function goOffline({ run, dice }) {
  const ms = dice.pick(OUTAGES_MS);
  loseNetwork(run, ms);
  return { detail: `${ms / 1000} s` };
}

/** As `pkill node` would, if they went by that name. The host must outlive it, and start another worker. */
async function terminate({ home }) {
  const [host, worker] = await until(() => {
    const both = hostProcesses(home, ['host', 'worker']);
    return both.length === 2 && both;
  });
  signalAll([host, worker], 'SIGTERM');
  const isReplaced = () => ![null, worker.pid].includes(home.state().pids.worker);
  await Promise.all([sleep(1000), until(() => !isRunning(host) || isReplaced())]);
  return { problem: !isRunning(host) && 'SIGTERM ended the host.' };
}

/** One time in three everything is down, and the next `up` meets the damage. */
async function damageStateFile(scene) {
  const { home, run, dice } = scene;
  const damage = chooseDamage(run, dice);
  const { killed } = dice.chance(1 / 3) ? await killEverything(scene) : { killed: [] };
  const { file, how } = damage();
  const owner = basename(file) === 'result.json' && readOwner(dirname(file));
  // Any reader repairs the file, so the host and the worker get a chance to be first.
  if (killed.length === 0) await sleep(1000);
  const { exitCode, stderr } = await run.attempt(['status']);
  return {
    killed: killed.concat(owner?.supervisor ?? []),
    detail: `${relative(home.folder, file)}, ${how}${killed.length > 0 ? ', with everything killed' : ''}`,
    problem: exitCode !== 0 && `status failed: ${stderr}`,
  };
}

// A strike may give what the audit must allow for: the processes `killed`, whose turns may run again, a `powerCut`, or
// the repository that was `pruned`. `timed`: the worker dies, so whatever happens next is work resumed.

const KILLS_AND_FREEZES = [
  { name: 'kill worker', weight: 4, timed: true, strike: kill(named('worker')) },
  { name: 'kill server', weight: 2, strike: kill(named('server')) },
  { name: 'kill worker and server', weight: 1, timed: true, strike: kill(named('worker', 'server')) },
  { name: 'kill host', weight: 1, strike: kill(named('host')) },
  { name: 'kill supervisor', weight: 3, inTurn: true, strike: kill(supervisor) },
  { name: 'kill supervisor and worker', weight: 1, inTurn: true, strike: kill(named('worker'), supervisor) },
  { name: 'kill everything', weight: 3, timed: true, strike: killEverything },
  { name: 'freeze worker', weight: 1, strike: freeze(named('worker')) },
  { name: 'freeze server', weight: 1, strike: freeze(named('server')) },
  { name: 'freeze host', weight: 1, strike: freeze(named('host')) },
  { name: 'freeze supervisor', weight: 1, inTurn: true, strike: freeze(supervisor) },
  { name: 'freeze everything', weight: 1, strike: freeze(({ home, runs }) => freezeEverything(home, runs)) },
].flatMap((fault) => Array(fault.weight).fill(fault));

/** `aimed`: it always waits for a run to be at work. */
export const SPECIAL_FAULTS = [
  { name: 'power cut', needsDisk: true, strike: cutPower },
  { name: 'git gc --prune=now', aimed: true, strike: collectGarbage },
  { name: 'lost network', strike: goOffline },
  { name: 'SIGTERM to host and worker', strike: terminate },
  { name: 'damaged state file', aimed: true, strike: damageStateFile },
];

/** Faults without end, in rounds of twelve. Each round has every special fault once, so that a short run meets them all. */
export function* dealFaults(dice, special) {
  for (;;) {
    const others = Array.from({ length: ROUND - special.length }, () => dice.pick(KILLS_AND_FREEZES));
    yield* dice.shuffle([...special, ...others]);
  }
}
