import { join } from 'node:path';
import { processesSince } from '../../activities/process/process-table.ts';
import { findMembers } from '../../activities/process/process-tree.ts';
import { readHeartbeat, readOwner } from '../../activities/process/turn-folder.ts';
import { readText } from '../../activities/store/files.ts';
import { identify, isRunning, signalProcess } from '../../activities/store/process-identity.ts';
import { checkoutFolder } from '../../activities/workspace/locks.ts';
import { until } from './scratch.ts';

/** Those of the host's three processes that are named and running. */
export function hostProcesses(home, names = ['host', 'worker', 'server']) {
  const { pids } = home.state();
  return names.flatMap((name) => (pids[name] && identify(pids[name])) || []);
}

const latestFolder = (run) => run.home.inside(() => readText(join(checkoutFolder(run.launch().dir), 'turn')));

/** The claim on the latest turn or check of a run, if a supervisor made one. */
export function latestClaim(run) {
  const folder = latestFolder(run);
  const claim = folder && readOwner(folder);
  return claim?.kind === 'supervised' ? claim : null;
}

/** The supervisor of that turn, then its agent and tools. */
export function turnProcesses(run) {
  const claim = latestClaim(run);
  if (!claim) return [];
  return [claim.supervisor, ...findMembers({ ...claim, members: [], session: null })].filter(isRunning);
}

export function signalAll(processes, signal) {
  for (const each of processes) signalProcess(each, signal);
}

/** Stops the host, the runs' turns and all their children, parents first, so that none sees another stop. */
export function freezeEverything(home, runs) {
  const frozen = new Map();
  for (let size = -1; size < frozen.size; ) {
    size = frozen.size;
    const known = [...frozen.values()];
    const children = known.flatMap((parent) => processesSince(parent).filter((row) => row.parent === parent.pid));
    const found = [...hostProcesses(home), ...runs.flatMap(turnProcesses), ...children.map((row) => row.identity)];
    for (const each of found) frozen.set(each.pid, each);
    signalAll(found, 'SIGSTOP');
  }
  return [...frozen.values()];
}

export async function killAll(processes) {
  signalAll(processes, 'SIGKILL');
  await until(() => !processes.some(isRunning));
  return processes;
}

/** Kills everything at one instant, as a power cut does. */
export function killAtOnce(home, runs) {
  return killAll(freezeEverything(home, runs));
}

/** Cuts the power after each turn's next heartbeat, so that all that its agent has written so far counts as the agent's. */
export async function reboot(home, runs) {
  const now = Date.now();
  const isSupervised = (run) => latestClaim(run) && isRunning(latestClaim(run).supervisor);
  await until(() => runs.every((run) => !isSupervised(run) || readHeartbeat(latestFolder(run))?.at >= now));
  return killAtOnce(home, runs);
}
