import { statSync } from 'node:fs';
import { join } from 'node:path';
import { isMap } from '../../core/is-map.ts';
import { FORMAT_VERSION, refuseNewer } from '../../core/stored.ts';
import { readJson, readRange, writeJson, writeOnce } from '../store/files.ts';
import type { ProcessIdentity } from '../store/process-identity.ts';
import { isRunning } from '../store/process-identity.ts';
import type { TurnResult, TurnState } from './turn.ts';
import { CUT_SHORT, failedOutcome, type Progress } from './turn.ts';

export const FILES = {
  owner: 'claim.json',
  heartbeat: 'pulse.json',
  result: 'result.json',
  prompt: 'prompt.md',
  request: 'request.json',
  refusals: 'refusals.json',
  output: 'output.log',
  olderOutput: 'output.older.log',
} as const;

/** Who owns the folder; written once. `withdrawn`: `endTurn` came first. `unreadable`: a power cut damaged the file. */
export type TurnOwner =
  | { kind: 'supervised'; startedAt: number; supervisor: ProcessIdentity; marker: string }
  | { kind: 'withdrawn' | 'unreadable'; startedAt: number };

/** The supervisor's latest state, for status views and for cleaning up if it dies. */
export interface Heartbeat {
  at: number;
  progress: Progress | null;
  processes: ProcessIdentity[];
  /** A second copy, without which a damaged owner file would leave the agent running unnoticed. */
  owner?: TurnOwner;
}

export interface StoredResult {
  result: TurnResult;
  /** The turn's background processes were left running on purpose. */
  keptBackground: boolean;
}

/** Only the first caller gets `true`. */
export function writeOwner(folder: string, owner: TurnOwner): boolean {
  return writeOnce(join(folder, FILES.owner), `${JSON.stringify({ version: FORMAT_VERSION, ...owner })}\n`, {
    mode: 0o600,
  });
}

export function readOwner(folder: string): TurnOwner | null {
  const file = join(folder, FILES.owner);
  const stat = statSync(file, { throwIfNoEntry: false });
  if (!stat) return null;
  return (
    readTurnFile<TurnOwner>(file, 'kind') ??
    readHeartbeat(folder)?.owner ?? { kind: 'unreadable', startedAt: Math.round(stat.mtimeMs) }
  );
}

export function writeHeartbeat(folder: string, heartbeat: Heartbeat): void {
  writeJson(join(folder, FILES.heartbeat), { version: FORMAT_VERSION, ...heartbeat });
}

export function readHeartbeat(folder: string): Heartbeat | null {
  return readTurnFile(join(folder, FILES.heartbeat), 'processes');
}

/** The one file that is flushed: it records up to an hour of paid work. */
export function writeResult(folder: string, stored: StoredResult): void {
  writeJson(join(folder, FILES.result), { version: FORMAT_VERSION, ...stored }, { durable: true });
}

export function readResult(folder: string): StoredResult | null {
  return readTurnFile(join(folder, FILES.result), 'result');
}

/**
 * A power cut can leave a file that was not flushed full of zeros. These files have no schema, because the supervisor
 * reads them too, and loading one would slow the start of every turn.
 */
function readTurnFile<T>(file: string, required: keyof T & string): T | null {
  try {
    const json = readJson(file);
    refuseNewer(file, json);
    return isMap(json) && json[required] ? (json as T) : null;
  } catch (error) {
    if (error instanceof SyntaxError) return null;
    throw error;
  }
}

export function readTurn(folder: string): TurnState {
  const finished = readFinished(folder);
  if (finished) return finished;
  const owner = readOwner(folder);
  if (!owner) return { kind: 'absent' };

  const { startedAt } = owner;
  if (owner.kind === 'withdrawn') {
    const outcome = failedOutcome(CUT_SHORT);
    const result = { outcome, exitCode: null, startedAt, endedAt: startedAt, asleepMs: 0, cutShort: true };
    return { kind: 'finished', result };
  }

  const supervised = owner.kind === 'supervised' && isRunning(owner.supervisor);
  const heartbeat = readHeartbeat(folder);
  const progress = heartbeat?.progress ?? null;
  if (supervised) return { kind: 'running', startedAt, progress };
  // The supervisor may have written its result and exited since the first read.
  return readFinished(folder) ?? { kind: 'lost', startedAt, lastSeenAt: heartbeat?.at ?? startedAt, progress };
}

function readFinished(folder: string): TurnState | null {
  const stored = readResult(folder);
  return stored && { kind: 'finished', result: stored.result };
}

/** The end of what the turn has printed, both streams in the order they arrived. It is raw: not yet `printable`. */
export function outputTail(folder: string, maxChars: number): string {
  // Three bytes a UTF-16 unit at most, and room for a character that the read cuts in two.
  const bytes = maxChars * 3 + 4;
  const newer = readRange(join(folder, FILES.output), -bytes);
  const older = readRange(join(folder, FILES.olderOutput), newer.length - bytes, bytes - newer.length);
  const text = Buffer.concat([older, newer]).toString('utf8');
  return text.slice(Math.max(0, text.length - maxChars)).replace(/^[\udc00-\udfff]/, '');
}
