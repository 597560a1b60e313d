import { spawn, spawnSync } from 'node:child_process'; // execa would add 20 ms to the supervisor's start.
import { once } from 'node:events';
import { closeSync, constants, existsSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { messageOf } from '../../../core/errors.ts';
import type { Failure } from '../../../core/outcome.ts';
import { NO_TURN, TURN_MARKER } from '../process-table.ts';
import type { Exit, Invocation, TurnSite } from '../turn.ts';

export interface AgentProcess {
  pid: number;
  stdout: Readable;
  stderr: Readable;
  exited: Promise<Exit>;
}

/** Starts the agent, marked, as the leader of a new session; or says why it cannot be started. */
export async function spawnAgent(
  { file, args, env, stdin }: Invocation,
  { cwd, scratch }: TurnSite,
  marker: string,
): Promise<AgentProcess | Failure> {
  if (!existsSync(cwd)) return { kind: 'error', cause: 'other', detail: `The folder ${cwd} no longer exists.` };
  const input = openInput(scratch, stdin);
  const [out, err] = openPipes(scratch);
  try {
    const child = spawn(file, args, {
      cwd,
      env: { ...env, [TURN_MARKER]: [...enclosingTurns(), marker].join(':') },
      detached: true,
      stdio: [input, out?.writer ?? 'pipe', err?.writer ?? 'pipe'],
    });
    const exited = new Promise<Exit>((resolve) => {
      child.on('exit', (code, signal) => resolve({ code, signal, at: Date.now() }));
    });
    await once(child, 'spawn');
    const [stdout, stderr] = [out?.reader ?? child.stdout, err?.reader ?? child.stderr] as [Readable, Readable];
    return { pid: child.pid as number, stdout, stderr, exited };
  } catch (error) {
    return { kind: 'error', cause: 'missing', detail: `Could not start "${file}": ${messageOf(error)}` };
  } finally {
    for (const fd of [input, out?.writer, err?.writer]) if (fd !== undefined) closeSync(fd);
  }
}

/** The turns that the supervisor is inside. The run is no part of a turn that its launching shell was in. */
export function enclosingTurns(): string[] {
  return (process.env[TURN_MARKER] ?? '').split(':').filter((entry) => entry && entry !== NO_TURN);
}

// Node's own "pipes" are sockets, which Linux will not open by name: `tee /dev/stderr` and `cat /dev/stdin` would fail.

/** A descriptor that gives the text, then the end of input, whether or not anyone reads it. */
function openInput(folder: string, text: string): number {
  const file = join(folder, 'stdin.tmp');
  writeFileSync(file, text, { mode: 0o600 });
  const fd = openSync(file, 'r');
  rmSync(file);
  return fd;
}

/** Real pipes for stdout and stderr; none where Node's own will do, or where they cannot be made. */
function openPipes(folder: string): { reader: Readable; writer: number }[] {
  const files = ['stdout.tmp', 'stderr.tmp'].map((name) => join(folder, name));
  if (process.platform !== 'linux' || spawnSync('mkfifo', files, { stdio: 'ignore' }).status !== 0) return [];
  return files.map((file) => {
    const fd = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
    const writer = openSync(file, 'w');
    rmSync(file);
    return { reader: new Socket({ fd, readable: true, writable: false }), writer };
  });
}

/** Leaves a reader on a pipe for as long as anything writes to it, or a kept server would die at its next log line. */
export function keepOpen(pipe: Readable): void {
  if (pipe.destroyed) return;
  spawn('cat', { cwd: '/', detached: true, stdio: [pipe, 'ignore', 'ignore'] }).on('error', () => {});
}
