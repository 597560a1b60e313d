import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { messageOf } from '../../../core/errors.ts';
import type { Failure } from '../../../core/outcome.ts';
import type { Exit, Invocation, TurnSite } from '../../harness/adapter.ts';
import { NO_TURN, TURN_MARKER } from '../marker.ts';
import { openInput, openPipes } from './stdio.ts';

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

/** Those that the supervisor is inside. The shell that launched the run may have been in a turn that the run is not. */
function enclosingTurns(): string[] {
  return (process.env[TURN_MARKER] ?? '').split(':').filter((entry) => entry && entry !== NO_TURN);
}
