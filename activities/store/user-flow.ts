// What a run's folder keeps of a user's flow. The journal has which calls were made, and the turns have their results.

import { rmSync } from 'node:fs';
import * as z from 'zod/mini';
import {
  type FlowCall,
  flowCallSchema,
  flowSourceSchema,
  settingValuesSchema,
} from '../../core/flows/user/protocol.ts';
import { digest } from './digest.ts';
import { readText, writeWhole } from './files.ts';
import { type Launch, runPath, turnFolder } from './launch.ts';
import { removeWithCopies } from './repair.ts';
import { readStored, writeStored } from './stored-file.ts';

const copySchema = z.object({ source: flowSourceSchema, settings: settingValuesSchema });
/** One version of a flow, as the user's command found it. Only such a copy is ever run. */
export type FlowCopy = z.infer<typeof copySchema>;

export function copyIdOf(copy: FlowCopy): string {
  return digest(JSON.stringify(copy), 16);
}

/** Replaces the copies of earlier launches, and returns the id of this one. */
export function saveFirstCopy(launch: Launch, copy: FlowCopy): string {
  rmSync(flowPath(launch, 'copies'), { recursive: true, force: true });
  return saveCopy(launch, copy);
}

/** Saves an edited flow, under the id of the signal that will announce it. */
export function stageCopy(launch: Launch, signal: string, copy: FlowCopy): void {
  writeWhole(flowPath(launch, 'copies', `${signal}.staged`), saveCopy(launch, copy), { durable: true });
}

/** `null` for a signal that did not come from this machine. */
export function stagedCopyId(launch: Launch, signal: string): string | null {
  return readText(flowPath(launch, 'copies', `${signal}.staged`));
}

export function readCopy(launch: Launch, id: string): FlowCopy {
  const copy = readStored(flowPath(launch, 'copies', `${id}.json`), copySchema);
  if (!copy) throw new Error("The launch's copy of the flow is missing. Stop the loop, and start it again.");
  return copy;
}

function saveCopy(launch: Launch, copy: FlowCopy): string {
  const id = copyIdOf(copy);
  writeStored(flowPath(launch, 'copies', `${id}.json`), copy);
  return id;
}

/** Round `n` was given `before`, which it needs again if a crash comes before its end is in the journal. */
const stateSchema = z.object({
  n: z.number(),
  task: z.string(),
  before: z.optional(z.unknown()),
  after: z.optional(z.unknown()),
});

/** The state that round `n` begins with. What was kept for another task is not handed on. */
export function stateFor(launch: Launch, n: number): unknown {
  const stored = readStored(flowPath(launch, 'state.json'), stateSchema);
  if (stored?.task !== taskDigest(launch)) return undefined;
  return stored.n === n ? stored.before : stored.after;
}

export function saveState(launch: Launch, n: number, after: unknown): void {
  writeStored(flowPath(launch, 'state.json'), { n, task: taskDigest(launch), before: stateFor(launch, n), after });
}

export function forgetState(launch: Launch): void {
  removeWithCopies(flowPath(launch, 'state.json'));
}

/** The call that the workflow is to perform next. It stays on this disk, like every prompt and command. */
export function saveNextCall(launch: Launch, call: FlowCall): void {
  writeStored(nextCallPath(launch), call);
}

export function readNextCall(launch: Launch): FlowCall | null {
  return readStored(nextCallPath(launch), flowCallSchema);
}

function nextCallPath(launch: Launch): string {
  return turnFolder(launch, `${launch.id}/next-call.json`);
}

function taskDigest({ goal }: Launch): string {
  return digest(goal?.trim() ?? '', 16);
}

function flowPath({ runId }: Launch, ...parts: string[]): string {
  return runPath(runId, 'flow', ...parts);
}
