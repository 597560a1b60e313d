import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { messageOf } from '../../core/errors.ts';
import { redact } from '../../core/redact.ts';
import { secretsIn } from '../../core/secrets/variables.ts';
import { plural } from '../../core/text.ts';
import type { Environment } from '../store/environment.ts';
import { tryGit } from '../workspace/git/command.ts';
import { branchRef } from '../workspace/git/refs.ts';
import { readUserSettings, writeCommit } from '../workspace/land/sign.ts';
import { GitHub } from './github/client.ts';
import { baseMissing } from './landing.ts';
import { ForgeError } from './problem.ts';
import { type Destination, notGitHub } from './remote.ts';
import { remoteTip } from './transport.ts';

const TIMEOUT_MS = 10_000;
const PUSHED_ONLY = 'The branch will be pushed, and opening the pull request is left to you.';

/** What would keep an unattended run from opening its pull request, each with its remedy. No ref changes. */
export async function obstaclesOf(
  root: string,
  base: string,
  destination: Destination,
  env: Environment,
  isBacklog = false,
): Promise<string[]> {
  const probes = [
    probeRemote(root, base, destination, env, isBacklog),
    probeForge(destination, env),
    probeSigning(root, env),
  ];
  const found = await Promise.all(probes.map((probe) => probe.catch(messageOf)));
  return found.flatMap((text) => (text ? redact(text, secretsIn(env)) : []));
}

async function probeRemote(
  root: string,
  base: string,
  destination: Destination,
  env: Environment,
  isBacklog: boolean,
): Promise<string | null> {
  const tip = await remoteTip({ root, env }, destination.baseRemote, destination.base, TIMEOUT_MS);
  if (!tip) return baseMissing(destination);
  const ahead = Number(await tryGit(root, ['rev-list', '--count', `${tip}..${branchRef(base)}`]));
  const effect = isBacklog
    ? 'If a task needs that work, push it: a pull request holds only its own task.'
    : 'What the run is built on is pushed with its work.';
  return ahead > 0 ? `${base} has ${plural(ahead, 'commit')} that ${destination.baseRemote} lacks. ${effect}` : null;
}

async function probeForge(destination: Destination, env: Environment): Promise<string | null> {
  const { github, baseRemote, pushRemote } = destination;
  if (!github) return `${notGitHub(destination)}. ${PUSHED_ONLY}`;
  const { owner, name } = github.repository;
  try {
    const schema = z.object({ permissions: z.optional(z.object({ push: z.boolean() })) });
    const { permissions } = await new GitHub(github.repository, env, { timeout: TIMEOUT_MS }).get('', schema);
    return permissions?.push === false && pushRemote === baseRemote
      ? `The account that gh is logged in to cannot push to ${owner}/${name}. To use a fork: "git config remote.pushDefault REMOTE".`
      : null;
  } catch (error) {
    if (error instanceof ForgeError && error.kind === 'manual') return `${error.message} ${PUSHED_ONLY}`;
    throw error;
  }
}

/** Signs a commit that nothing refers to, as a landing would. */
async function probeSigning(root: string, env: Environment): Promise<null> {
  const folder = mkdtempSync(join(tmpdir(), 'ouroboros-sign-'));
  const scratch = { root, folder, dir: folder, branch: '', env, signal: undefined };
  try {
    const settings = await readUserSettings(scratch);
    const commit = { tree: 'HEAD^{tree}', parents: [], message: 'A test of the key\n', author: settings.author };
    if (settings.signs) await writeCommit(scratch, settings, commit, true);
    return null;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
