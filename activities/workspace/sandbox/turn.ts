import { existsSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, relative } from 'node:path';
import * as z from 'zod/mini';
import { type Refusal, refusalSchema } from '../../../core/sandbox/refusal.ts';
import { clearHarnessHome } from '../../process/sandbox/harness-home.ts';
import { isWithin, type TurnSandbox } from '../../process/sandbox/policy.ts';
import { stopTurn } from '../../process/stop-turn.ts';
import type { TurnRequest } from '../../process/turn.ts';
import { FILES, readTurn } from '../../process/turn-folder.ts';
import { type Environment, harnessSettingsFolder } from '../../store/environment.ts';
import { note, notice } from '../../store/journal.ts';
import { type Launch, runPath, settingsOwner } from '../../store/launch.ts';
import { removeWithCopies } from '../../store/repair.ts';
import { readStored, writeStored } from '../../store/stored-file.ts';
import { listPaths } from '../git/paths.ts';
import { makeDeletable } from '../git/permissions.ts';
import { untrackedRepositories } from './git-paths.ts';
import { enforceGuard, type Guard, guardSchema } from './guards.ts';
import { withJobFolders } from './job-folders.ts';
import { existingPaths, realPath } from './paths.ts';
import { planSandbox } from './plan.ts';
import { entrySandboxRequest, sandboxFolder } from './request.ts';

/** In a turn's folder, what it may not leave in the checkout. */
export const SET_ASIDE = 'set-aside';
/** In a turn's folder, from before it starts until what it left has been dealt with. */
const RECORD = 'sandbox.json';

const recordSchema = z.object({
  iteration: z.number(),
  role: z.string(),
  dir: z.string(),
  temp: z.string(),
  harnessHome: z.string(),
  guards: z.array(guardSchema),
});

interface SandboxedTurn {
  folder: string;
  iteration: number;
  role: string;
  request: Pick<TurnRequest, 'entry' | 'access'>;
  env: Environment;
}

/** The sandbox of a turn that is about to start, if the launch has one. */
export async function openSandbox(launch: Launch, turn: SandboxedTurn): Promise<TurnSandbox | undefined> {
  if (!launch.config.sandbox.enabled) return undefined;
  const { folder, iteration, role, request, env } = turn;
  const { access, entry } = request;
  // A step that is repeated must not take what its running turn has made for what was there before.
  await closeSandbox(launch, readTurn(folder).kind === 'absent' ? folder : null);
  const { policy, guards } = await planSandbox({ ...entrySandboxRequest(launch, entry, env), access });
  const harnessHome = realPath(sandboxFolder(launch.runId, `${entry.harness}-${access}`));
  const record = { iteration, role, dir: realPath(launch.dir), temp: policy.temp, harnessHome, guards };
  if (readTurn(folder).kind === 'absent') writeStored(join(folder, RECORD), record);
  const settings = existingPaths([join(harnessSettingsFolder(settingsOwner(launch), entry.login), entry.harness)]);
  // Otherwise `npm install` fails where Husky would write to its hook folder.
  const variables = { ...policy.env, HUSKY: '0' };
  return withJobFolders({ ...policy, env: variables, read: [...policy.read, ...settings], harnessHome }, env);
}

/** Ends the turn, removes what it must not leave in the checkout, and journals its refusals. Call it before any git. */
export async function closeSandbox(launch: Launch, folder: string | null): Promise<void> {
  const record = folder && existsSync(join(folder, RECORD)) ? readStored(join(folder, RECORD), recordSchema) : null;
  if (!folder || !record) return;
  const { iteration: n, role, dir, temp, harnessHome, guards } = record;
  const refusals: Refusal[] = [];
  if (readTurn(folder).kind !== 'absent') {
    await stopTurn(folder);
    const kept = join(folder, SET_ASIDE);
    const moved = existsSync(dir) ? await enforceGuards(dir, guards, kept) : [];
    const names = listPaths(moved.map((path) => relative(dir, path)));
    const text = `The ${role} made ${names}, which would steer git or a harness outside the sandbox. That was moved to ${kept}.`;
    if (moved.length > 0) notice(launch, n, { kind: 'restored', text });
    refusals.push(...readRefusals(folder));
  }
  if (refusals.length > 0)
    note(launch, { type: 'sandbox_refused', n, role, refusals }, `${relative(runPath(launch.runId), folder)}/refused`);
  clearHarnessHome(harnessHome);
  await removeFolder(temp);
  removeWithCopies(join(folder, RECORD));
}

/** A new repository has a config of the command's own, which git would obey once it was a submodule. */
export async function enforceGuards(dir: string, guards: Guard[], kept: string): Promise<string[]> {
  const moved: string[] = [];
  const known = new Set(guards.map(({ path }) => path));
  const isUsers = (path: string): boolean =>
    guards.some(({ found }) => found?.link === null && isWithin(path, found.path));
  // Moving one `.git` can uncover another below it.
  for (let due = guards; due.length > 0; ) {
    for (const guard of due) moved.push(...[await enforceGuard(dir, guard, kept)].flatMap((path) => path ?? []));
    const made = (await untrackedRepositories(dir)).map((path) => join(path, '.git'));
    due = made.filter((path) => !known.has(path) && !isUsers(path)).map((path) => ({ path, found: null }));
    for (const path of made) known.add(path);
  }
  return moved;
}

/** Some tools make their caches read-only. */
export async function removeFolder(folder: string): Promise<void> {
  try {
    await rm(folder, { recursive: true, force: true });
  } catch {
    await makeDeletable(folder);
    await rm(folder, { recursive: true, force: true });
  }
}

export function readRefusals(folder: string): Refusal[] {
  try {
    return z.array(refusalSchema).parse(JSON.parse(readFileSync(join(folder, FILES.refusals), 'utf8')));
  } catch {
    return [];
  }
}
