import { setTimeout as sleep } from 'node:timers/promises';
import { freezeEverything, hostProcesses, killAll, latestClaim, reboot, signalAll } from '../support/outage.ts';

/** The first is past the heartbeat timeout. */
export const FREEZES_MS = [6500, 2000, 2000, 300, 300];

const named =
  (...names) =>
  ({ home }) =>
    hostProcesses(home, names);
const supervisor = ({ run }) => [latestClaim(run)?.supervisor ?? []].flat();
const kill =
  (...targets) =>
  (scene) =>
    killAll(targets.flatMap((target) => target(scene)));

function freeze(target) {
  return async (scene) => {
    const frozen = target(scene);
    signalAll(frozen, 'SIGSTOP');
    await sleep(scene.freezeMs);
    signalAll(frozen, 'SIGCONT');
    return [];
  };
}

/** Each gives the processes that it killed. `timed`: the worker dies, so whatever happens next is work resumed. */
export const FAULTS = [
  { name: 'kill worker', weight: 4, timed: true, strike: kill(named('worker')) },
  { name: 'kill server', weight: 2, strike: kill(named('server')) },
  { name: 'kill worker and server', weight: 1, timed: true, strike: kill(named('worker', 'server')) },
  { name: 'kill host', weight: 1, strike: kill(named('host')) },
  { name: 'kill supervisor', weight: 3, inTurn: true, strike: kill(supervisor) },
  { name: 'kill supervisor and worker', weight: 1, inTurn: true, strike: kill(named('worker'), supervisor) },
  { name: 'kill everything', weight: 3, timed: true, strike: ({ home, runs }) => reboot(home, runs) },
  { name: 'freeze worker', weight: 1, strike: freeze(named('worker')) },
  { name: 'freeze server', weight: 1, strike: freeze(named('server')) },
  { name: 'freeze host', weight: 1, strike: freeze(named('host')) },
  { name: 'freeze supervisor', weight: 1, inTurn: true, strike: freeze(supervisor) },
  { name: 'freeze everything', weight: 1, strike: freeze(({ home, runs }) => freezeEverything(home, runs)) },
].flatMap((fault) => Array(fault.weight).fill(fault));
