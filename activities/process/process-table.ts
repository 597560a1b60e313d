import { readdirSync, readFileSync } from 'node:fs';
import { bootId, type ProcessIdentity, runPs, statFields } from '../store/process-identity.ts';

/**
 * The variable by which a turn's processes are found. It lists every turn that a process is inside, since an agent
 * may run Ouroboros itself.
 */
export const TURN_MARKER = 'OUROBOROS_TURN';

/**
 * Start a process with the marker set to this, and no turn ends it or its children. The host needs this, since
 * it serves other runs. Unsetting the variable is not enough: descendants belong to a turn whatever their environment.
 */
export const NO_TURN = 'none';

const PS_ARGS = ['-axwwE', '-o', 'pid=,ppid=,pgid=,stat=,lstart=,command='];

export interface ProcessRow {
  identity: ProcessIdentity;
  parent: number;
  /** Its session leader, or its group leader when read from `ps`, which shows no sessions. */
  leader: number;
  /** The entries of the marker that it was started with. */
  markers: string[];
}

/** The running processes that are no older than the given one. No older one can descend from it. */
export function processesSince(first: ProcessIdentity): ProcessRow[] {
  if (first.boot !== bootId()) return [];
  return process.platform === 'linux' ? fromProc(first) : parsePs(runPs(PS_ARGS), first);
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

const MAX_LISTINGS = 20;
const EXEC_WAIT_MS = 50;

/** Flags in `/proc/<pid>/stat` of processes that have no environment. */
const EXITING = 0x4;
const KERNEL_THREAD = 0x20_0000;

/** A daemon can fork and exit while `/proc` is being read, so it is listed again until no new pid appears. */
function fromProc(first: ProcessIdentity): ProcessRow[] {
  const rows = new Map<number, ProcessRow | null>();
  for (let left = MAX_LISTINGS; left > 0; left--) {
    const unread = readdirSync('/proc')
      .map(Number)
      .filter((pid) => pid && !rows.has(pid));
    if (unread.length === 0) break;
    for (const pid of unread) rows.set(pid, readRow(pid, first));
  }
  return [...rows.values()].filter((row) => row !== null);
}

function readRow(pid: number, first: ProcessIdentity): ProcessRow | null {
  const fields = orEmpty(() => statFields(pid));
  const [state, parent, , leader] = fields;
  const started = fields[19];
  if (!started || state === 'Z' || Number(started) < Number(first.started)) return null;
  const markers = markersIn(orEmpty(() => readEnvironment(pid)));
  return { identity: { pid, started, boot: first.boot }, parent: Number(parent), leader: Number(leader), markers };
}

/** In the middle of an `exec` the environment reads as empty. Its bounds in `stat` show whether it really is. */
function readEnvironment(pid: number): string[] {
  for (let waited = 0; waited < EXEC_WAIT_MS; waited++) {
    const text = readFileSync(`/proc/${pid}/environ`, 'latin1');
    if (text) return text.split('\0');
    const fields = statFields(pid);
    const [flags, start, end] = [fields[6], fields[47], fields[48]];
    if (Number(flags) & (EXITING | KERNEL_THREAD) || (start === end && end !== '0')) break;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
  }
  return [];
}

function markersIn(variables: string[]): string[] {
  const prefix = `${TURN_MARKER}=`;
  const variable = variables.findLast((entry) => entry.startsWith(prefix));
  return variable?.slice(prefix.length).split(':') ?? [];
}

/** The process may have just ended, or be another user's. */
function orEmpty(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}
