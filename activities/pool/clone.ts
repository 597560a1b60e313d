import { realpathSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { CONFIG_FILE } from '../../core/config/schema.ts';
import type { PoolRequest } from '../../core/pool/request.ts';
import { deadlineSchema } from '../../core/run/policy.ts';
import { homeFolder } from '../store/home.ts';
import { DamagedFileError } from '../store/repair.ts';
import { parseStored } from '../store/stored-file.ts';
import { fields, literal, tryGit } from '../workspace/git/command.ts';
import { porcelain } from '../workspace/git/porcelain.ts';
import { descends, resolveCommit, runBranch, runRef } from '../workspace/git/refs.ts';
import { restoreJournal } from './push.ts';
import { remoteGit } from './remote.ts';

export const LEASE_FILE = '.ouroboros/lease.json';
const CLONE_TIMEOUT_MS = 60 * 60_000;

/** What the lease's commit says. With the config beside it, these are the settings in force. */
const leaseRecordSchema = z.object({
  launch: z.string(),
  launchedAt: z.number(),
  epoch: z.number(),
  host: z.string(),
  flags: z._default(z.record(z.string(), z.optional(z.union([z.string(), z.boolean()]))), {}),
  deadline: deadlineSchema,
});
export type LeaseRecord = z.infer<typeof leaseRecordSchema>;

interface Clone {
  dir: string;
  branch: string;
  /** The lease that this launch had before, if this is a takeover. */
  earlier: LeaseRecord | null;
}

/** Clones afresh, and goes to where the run was last pushed, or to the ref that it starts from. */
export async function cloneRun(
  runId: string,
  request: PoolRequest,
  charterPathIn: (dir: string) => string,
  signal: AbortSignal,
): Promise<Clone> {
  const { repo, ref, runName: run } = request;
  const dir = join(realpathSync(homeFolder('clones')), runId);
  const branch = runBranch(run);
  // The last launch's clone has been retired, so this is one in which no agent has worked.
  rmSync(dir, { recursive: true, force: true });
  const cloning = ['clone', '--quiet', '--origin=origin', ...(ref ? [`--branch=${ref}`] : []), '--', repo, dir];
  const { problem } = await remoteGit(dirname(dir), cloning, CLONE_TIMEOUT_MS, signal);
  if (problem) throw new Error(problem);

  const [start, tip] = await Promise.all([
    resolveCommit(dir, 'HEAD'),
    resolveCommit(dir, `refs/remotes/origin/${branch}`),
  ]);
  if (!start) throw new Error("The repository's default branch has no commit. Name another with --ref.");
  const stored = tip && (await tryGit(dir, ['cat-file', 'blob', `${tip}:${LEASE_FILE}`]));
  const last = stored ? parseLease(stored) : null;
  const earlier = last?.launch === request.launch ? last : null;

  const continued = tip && (earlier || !(await descends(dir, start, tip))) ? tip : null;
  const edits = continued && !earlier ? await editsOnRef(dir, continued, charterPathIn(dir)) : [];
  await porcelain(dir).checkout(['--quiet', '-B', branch, continued ?? start]);
  if (edits.length > 0) await porcelain(dir).raw(['restore', `--source=${start}`, '--', ...edits.map(literal)]);
  const marks = await restoreJournal({ runId, run, dir });
  for (const name of ['base', 'reviewed'] as const) {
    if (continued && marks) await tryGit(dir, ['update-ref', '--', runRef(run, name), marks[name]]);
  }
  return { dir, branch, earlier };
}

/** As in a checkout, a new launch takes the charter and the config that the user has changed since the run began. */
async function editsOnRef(dir: string, tip: string, charterPath: string): Promise<string[]> {
  const paths = [CONFIG_FILE, charterPath].map(literal);
  return fields(await tryGit(dir, ['diff', '--name-only', '-z', '--diff-filter=AM', `${tip}...HEAD`, '--', ...paths]));
}

/** A lease file corrupted by a merge must not lock out every worker. */
function parseLease(text: string): LeaseRecord | null {
  try {
    return parseStored(LEASE_FILE, text, leaseRecordSchema);
  } catch (error) {
    if (error instanceof DamagedFileError) return null;
    throw error;
  }
}
