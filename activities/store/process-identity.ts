import { execFileSync } from 'node:child_process'; // execa would add 20 ms to the supervisor's start.
import { readFileSync } from 'node:fs';

/** A pid alone proves nothing: pids are reused, especially after a reboot. */
export interface ProcessIdentity {
  pid: number;
  started: string;
  boot: string;
}

/** `null` when no such process runs. A zombie has finished running. */
export function identify(pid: number): ProcessIdentity | null {
  try {
    const [state, started] = process.platform === 'linux' ? fromProc(pid) : fromPs(pid);
    return state && started && !state.startsWith('Z') ? { pid, started, boot: bootId() } : null;
  } catch {
    return null;
  }
}

export function isRunning(identity: ProcessIdentity): boolean {
  const now = identify(identity.pid);
  return now?.started === identity.started && now.boot === identity.boot;
}

/** Signals the process only while it is still the one that was identified. */
export function signalProcess(identity: ProcessIdentity, signal: NodeJS.Signals): void {
  try {
    if (isRunning(identity)) process.kill(identity.pid, signal);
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

/** `ps` prints start times in the local language and zone. */
export const PS_ENV = { LC_ALL: 'C', TZ: 'UTC' };

function fromProc(pid: number): (string | undefined)[] {
  const fields = statFields(pid);
  return [fields[0], fields[19]];
}

function fromPs(pid: number): (string | undefined)[] {
  const line = execFileSync('/bin/ps', ['-o', 'stat=,lstart=', '-p', String(pid)], { encoding: 'utf8', env: PS_ENV });
  const [state, ...started] = line.trim().split(/\s+/);
  return [state, started.join(' ')];
}

let own: ProcessIdentity | null = null;

export function ownIdentity(): ProcessIdentity {
  own ??= identify(process.pid);
  if (!own) throw new Error('This process cannot find itself in the table of processes.');
  return own;
}
