import { existsSync, rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { redact } from '../../core/redact.ts';
import { alertSecrets } from './alerts.ts';
import { writeJson } from './files.ts';
import { runPath } from './launch.ts';
import { readStored } from './stored-file.ts';

/** Keeps the launching shell's environment for the agents, readable by its owner alone, until the run ends. */
export function saveEnvironment(runId: string, env: Environment): void {
  writeJson(fileOf(runId), env, { durable: true });
}

export function savedEnvironment(runId: string): Environment {
  return readStored(fileOf(runId), z.record(z.string(), z.string())) ?? {};
}

/** Whatever an agent, a check or an error says passes through here before it is stored or shared. */
export function redactFor(runId: string, text: string): string {
  return text && [...alertSecrets(runId), savedEnvironment(runId)].reduce(redact, text);
}

export function hasEnvironment(runId: string): boolean {
  return existsSync(fileOf(runId));
}

export function removeEnvironment(runId: string): void {
  rmSync(fileOf(runId), { force: true });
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
