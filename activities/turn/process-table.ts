import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { bootId, type ProcessIdentity, PS_ENV, statFields } from './identity.ts';
import { TURN_MARKER } from './marker.ts';

export interface ProcessRow {
  identity: ProcessIdentity;
  parent: number;
  /** The leader of its session; of its group where `ps` is the source, which shows no sessions. */
  leader: number;
  /** The entries of the marker that it was started with. */
  markers: string[];
}

/** The running processes that are no older than the given one. No older one can descend from it. */
export function processesSince(first: ProcessIdentity): ProcessRow[] {
  if (first.boot !== bootId()) return [];
  return process.platform === 'linux' ? fromProc(first) : parsePs(runPs(), first);
}

/** Reads `ps -o pid=,ppid=,pgid=,stat=,lstart=,command=`, where the environment follows the command. */
export function parsePs(listing: string, first: ProcessIdentity): ProcessRow[] {
  const since = Date.parse(`${first.started} UTC`);
  return listing.split('\n').flatMap((line) => {
    const [pid, parent, leader, state, ...rest] = line.trim().split(/\s+/);
    const started = rest.slice(0, 5).join(' ');
    if (state?.startsWith('Z') || !(Date.parse(`${started} UTC`) >= since)) return [];
    const identity = { pid: Number(pid), started, boot: first.boot };
    return [{ identity, parent: Number(parent), leader: Number(leader), markers: markersIn(rest) }];
  });
}

function runPs(): string {
  const args = ['-axwwE', '-o', 'pid=,ppid=,pgid=,stat=,lstart=,command='];
  return execFileSync('/bin/ps', args, { encoding: 'utf8', env: PS_ENV, maxBuffer: 256 * 2 ** 20 });
}

function fromProc(first: ProcessIdentity): ProcessRow[] {
  return readdirSync('/proc').flatMap((name) => {
    const pid = Number(name);
    const fields = pid ? orNothing(() => statFields(pid)) : [];
    const [state, parent, , leader] = fields;
    const started = fields[19];
    if (!started || state === 'Z' || Number(started) < Number(first.started)) return [];
    const markers = markersIn(orNothing(() => readFileSync(`/proc/${pid}/environ`, 'latin1').split('\0')));
    return [{ identity: { pid, started, boot: first.boot }, parent: Number(parent), leader: Number(leader), markers }];
  });
}

function markersIn(variables: string[]): string[] {
  const prefix = `${TURN_MARKER}=`;
  const variable = variables.findLast((entry) => entry.startsWith(prefix));
  return variable?.slice(prefix.length).split(':') ?? [];
}

/** The process may have just ended, or be another user's. */
function orNothing(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}
