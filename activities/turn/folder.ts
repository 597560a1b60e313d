import { statSync } from 'node:fs';
import { join } from 'node:path';
import { readJson, writeJson, writeOnce } from '../disk/files.ts';
import type { Progress } from '../harness/adapter.ts';
import type { ProcessIdentity } from './identity.ts';
import type { TurnResult } from './spec.ts';

export const FILES = {
  claim: 'claim.json',
  pulse: 'pulse.json',
  result: 'result.json',
  prompt: 'prompt.md',
  request: 'request.json',
  output: 'output.log',
  olderOutput: 'output.older.log',
} as const;

/** Who has the folder; written once. `withdrawn`: `endTurn` came first. `unreadable`: a power cut spoilt the file. */
export type Claim =
  | { kind: 'supervised'; startedAt: number; supervisor: ProcessIdentity; marker: string }
  | { kind: 'withdrawn' | 'unreadable'; startedAt: number };

/** What the supervisor last knew, for those who watch it and those who clear up after it. */
export interface Pulse {
  at: number;
  progress: Progress | null;
  processes: ProcessIdentity[];
}

export interface Conclusion {
  result: TurnResult;
  /** What the turn left running was left on purpose. */
  keptBackground: boolean;
}

/** Of all who try, one gets `true`. */
export function writeClaim(folder: string, claim: Claim): boolean {
  return writeOnce(join(folder, FILES.claim), `${JSON.stringify({ version: VERSION, ...claim })}\n`, { mode: 0o600 });
}

export function readClaim(folder: string): Claim | null {
  const file = join(folder, FILES.claim);
  const stat = statSync(file, { throwIfNoEntry: false });
  if (!stat) return null;
  return readStored<Claim>(file) ?? { kind: 'unreadable', startedAt: Math.round(stat.mtimeMs) };
}

export function writePulse(folder: string, pulse: Pulse): void {
  writeJson(join(folder, FILES.pulse), { version: VERSION, ...pulse });
}

export function readPulse(folder: string): Pulse | null {
  return readStored(join(folder, FILES.pulse));
}

/** The one file that is flushed: it stands for up to an hour of paid work. */
export function writeConclusion(folder: string, conclusion: Conclusion): void {
  writeJson(join(folder, FILES.result), { version: VERSION, ...conclusion }, { durable: true });
}

export function readConclusion(folder: string): Conclusion | null {
  return readStored(join(folder, FILES.result));
}

const VERSION = 1;

/** A power cut can leave a file that was not flushed full of zeros. */
function readStored<T>(file: string): T | null {
  try {
    return readJson<T>(file);
  } catch (error) {
    if (error instanceof SyntaxError) return null;
    throw error;
  }
}
