import { existsSync, rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { redact } from '../../core/redact.ts';
import { type Secret, secretsIn } from '../../core/secrets/variables.ts';
import { alertSecrets } from './alerts.ts';
import { loseRun } from './halt.ts';
import { runPath } from './launch.ts';
import { DamagedFileError, removeWithCopies, writeWithCopy } from './repair.ts';
import { readStored } from './stored-file.ts';

const environmentSchema = z.record(z.string(), z.string());

/** Keeps the launching shell's environment for the agents, readable by its owner alone, until the run ends. */
export function saveEnvironment(runId: string, env: Environment): void {
  // An earlier launch that was lost has left its copy.
  rmSync(harnessSettingsFolder(runId), { recursive: true, force: true });
  writeWithCopy(fileOf(runId), `${JSON.stringify(env)}\n`);
}

/** Adds to the saved environment, for settings that are applied while the run is live. */
export function extendEnvironment(runId: string, more: Environment): void {
  if (Object.keys(more).length === 0 || !hasEnvironment(runId)) return;
  writeWithCopy(fileOf(runId), `${JSON.stringify({ ...savedWithEntryValues(runId), ...more })}\n`);
}

const ENTRY_VALUE = /^OUROBOROS_ENTRY_[\da-f]+_/;

/** The name under which the value of an entry's variable is saved. No process is given it under this name. */
export function entryValueName(id: string, variable: string): string {
  return `OUROBOROS_ENTRY_${id}_${variable}`;
}

export function isEntryValueName(name: string): boolean {
  return ENTRY_VALUE.test(name);
}

export function withoutEntryValues(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !isEntryValueName(name)));
}

export function savedEnvironment(runId: string): Environment {
  return withoutEntryValues(savedWithEntryValues(runId));
}

/** For `environmentOf`, which picks one entry's. */
export function savedWithEntryValues(runId: string): Environment {
  const file = fileOf(runId);
  // With no good copy it is not replaced: no turn may start, and no commit be made, without knowing its secrets.
  const fallback = (): never => {
    throw new DamagedFileError(`${file} is damaged. ${loseRun(runId, file)}`);
  };
  return readStored(file, environmentSchema, fallback) ?? {};
}

/** Searching an environment takes milliseconds, and every line of the journal asks. */
let lastSearch: { key: string; secrets: Secret[] } | undefined;

/** The secrets of a run's environment, of its alerts and of this process. Once the run is over, only the last. */
export function secretsOfRun(runId: string): Secret[] {
  const environments = [savedWithEntryValues(runId), ...alertSecrets(runId), ownEnvironment()];
  const key = JSON.stringify(environments);
  if (lastSearch?.key !== key) lastSearch = { key, secrets: environments.flatMap(secretsByOwnName) };
  return lastSearch.secrets;
}

function secretsByOwnName(env: Environment): Secret[] {
  return Object.entries(env).flatMap(([name, value]) => secretsIn({ [name.replace(ENTRY_VALUE, '')]: value }));
}

/** For what is told or shown. A damaged file must not keep the run from saying so, and shapes are known without it. */
export function knownSecrets(runId: string): Secret[] {
  try {
    return secretsOfRun(runId);
  } catch (error) {
    if (error instanceof DamagedFileError) return secretsIn(ownEnvironment());
    throw error;
  }
}

/** For text that is stored or shown without passing through the journal. Never for what an agent is told. */
export function redactFor(runId: string, text: string): string {
  return redact(text, knownSecrets(runId));
}

export function hasEnvironment(runId: string): boolean {
  return existsSync(fileOf(runId));
}

export function removeEnvironment(runId: string): void {
  rmSync(harnessSettingsFolder(runId), { recursive: true, force: true });
  removeWithCopies(fileOf(runId));
}

/** The launch's copy of the harnesses' settings. They can hold keys, so the copy is removed with the environment. */
export function harnessSettingsFolder(runId: string, login?: { id: string }): string {
  return runPath(runId, 'harness-settings', login?.id ?? '');
}

export function ownEnvironment(): Environment {
  return Object.fromEntries(
    Object.entries(process.env).filter((entry): entry is [string, string] => entry[1] !== undefined),
  );
}

function fileOf(runId: string): string {
  return runPath(runId, 'environment.json');
}

export type Environment = Record<string, string>;
