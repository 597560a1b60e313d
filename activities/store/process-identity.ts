import { execFileSync } from 'node:child_process'; // execa would add 20 ms to the supervisor's start.
import { readFileSync, readlinkSync } from 'node:fs';
import { hasCode } from '../../core/errors.ts';
import { presentAt } from './presence.ts';

/** A pid alone proves nothing: pids are reused, especially after a reboot. */
export interface ProcessIdentity {
  pid: number;
  started: string;
  boot: string;
  /** On Linux, the PID namespace in which `pid` means this process. */
  namespace?: string;
}

const PS_TRIES = 3;

/** `null` when no such process runs, or none can be seen. A zombie has finished running. */
export function identify(pid: number): ProcessIdentity | null {
  try {
    return lookUp(pid);
  } catch {
    return null;
  }
}

/** `hidden`: it may well be running, but it is in another PID namespace, or the table of processes cannot be read. */
export function livenessOf({ pid, started, boot, namespace }: ProcessIdentity): 'running' | 'hidden' | 'gone' {
  const isElsewhere = namespace !== undefined && namespace !== pidNamespace();
  if (isElsewhere && presentAt(namespace) === null) return 'gone';
  try {
    if (boot !== bootId()) return 'gone';
    if (isElsewhere) return 'hidden';
    return lookUp(pid)?.started === started ? 'running' : 'gone';
  } catch {
    return isElsewhere || exists(pid) ? 'hidden' : 'gone';
  }
}

/** A process that cannot be seen counts as running, so that nothing takes its lock or gives up its turn. */
export function isRunning(identity: ProcessIdentity): boolean {
  return livenessOf(identity) !== 'gone';
}

/** Signals the process only while it is still the one that was identified. */
export function signalProcess(identity: ProcessIdentity, signal: NodeJS.Signals): void {
  try {
    if (livenessOf(identity) === 'running') process.kill(identity.pid, signal);
  } catch {
    // It ended in between.
  }
}

let boot: string | undefined;

export function bootId(): string {
  boot ??= (
    process.platform === 'linux'
      ? readFileSync('/proc/sys/kernel/random/boot_id', 'utf8')
      : execFileSync('/usr/sbin/sysctl', ['-n', 'kern.bootsessionuuid'], { encoding: 'utf8' })
  ).trim();
  return boot;
}

/** The fields of `/proc/<pid>/stat`, from the state on. */
export function statFields(pid: number): string[] {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  // The command name, in parentheses, may hold spaces and parentheses of its own.
  return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
}

/** Runs `ps`, which a busy machine now and then fails to start. */
export function runPs(args: string[], tries = PS_TRIES): string {
  try {
    // It prints start times in the local language and zone.
    const env = { LC_ALL: 'C', TZ: 'UTC' };
    return execFileSync('/bin/ps', args, { encoding: 'utf8', env, maxBuffer: 256 * 2 ** 20 });
  } catch (error) {
    if (tries <= 1) throw error;
    return runPs(args, tries - 1);
  }
}

/** Throws when it cannot tell. */
function lookUp(pid: number): ProcessIdentity | null {
  const [state, started] = process.platform === 'linux' ? fromProc(pid) : fromPs(pid);
  if (!state || !started || state.startsWith('Z')) return null;
  return { pid, started, boot: bootId(), namespace: pidNamespace() };
}

function fromProc(pid: number): (string | undefined)[] {
  try {
    const fields = statFields(pid);
    return [fields[0], fields[19]];
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ESRCH')) return [];
    throw error;
  }
}

function fromPs(pid: number): (string | undefined)[] {
  if (!exists(pid)) return [];
  const [state, ...started] = runPs(['-o', 'stat=,lstart=', '-p', String(pid)])
    .trim()
    .split(/\s+/);
  return [state, started.join(' ')];
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return hasCode(error, 'EPERM');
  }
}

/** `undefined` on macOS, and in a sandbox that has no `/proc`. */
function pidNamespace(): string | undefined {
  try {
    return readlinkSync('/proc/self/ns/pid');
  } catch {
    return undefined;
  }
}

let own: ProcessIdentity | null = null;

export function ownIdentity(): ProcessIdentity {
  own ??= identify(process.pid);
  if (!own) throw new Error('This process cannot find itself in the table of processes.');
  return own;
}
