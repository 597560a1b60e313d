import { hostname } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { lastEndedNumber } from '../../core/journal/select.ts';
import { lateBranchFolder } from '../../core/pool/repository.ts';
import { oneLine } from '../../core/text.ts';
import { listFolder, readText } from '../store/files.ts';
import { forgetJournal, journalPath, note, viewOf } from '../store/journal.ts';
import type { Launch, LeasedLaunch } from '../store/launch.ts';
import { writeWithCopy } from '../store/repair.ts';
import { parseStored } from '../store/stored-file.ts';
import { git, gitBytes } from '../workspace/git/command.ts';
import { commonDirOf } from '../workspace/git/git-folder.ts';
import { branchRef, descends, resolveCommit, runRef } from '../workspace/git/refs.ts';
import { loadLedger } from '../workspace/transaction/ledger.ts';
import { Workspace } from '../workspace/workspace.ts';
import { remoteGit } from './remote.ts';

const PUSH_TIMEOUT_MS = 10 * 60_000;
export const JOURNAL_FILE = 'journal.jsonl';
const MARKS_FILE = 'marks.json';

/** Where the run's branch began, and how far a critic has read it. */
const marksSchema = z.object({ base: z.string(), reviewed: z.string() });
type Marks = z.infer<typeof marksSchema>;

/**
 * Pushes the run's branch and its journal, both or neither, and never by force.
 * `false` when someone else has since pushed to either, as in a takeover.
 */
export async function pushRun(launch: LeasedLaunch): Promise<boolean> {
  const { head, base, reviewed, branch } = await loadLedger(new Workspace(launch).checkout);
  await commitJournal(launch, { base, reviewed });
  const journal = `${runRef(launch.run, 'journal')}:${branchRef(journalBranch(launch.run))}`;
  const isPushed = await push(launch, head, branch, [journal]);
  if (isPushed) note(launch, { type: 'push', n: lastEndedNumber(viewOf(launch)), problem: null });
  return isPushed;
}

/** Pushes the work of a launch that has stopped to a branch of its own, because the run's branch has moved on. */
export async function pushAside(launch: LeasedLaunch): Promise<void> {
  const { head, branch } = await loadLedger(new Workspace(launch).checkout);
  if (head === (await resolveCommit(launch.dir, `refs/remotes/origin/${branch}`))) return;
  const aside = `${lateBranchFolder(launch.run)}/${launch.id}`;
  if (!(await push(launch, head, aside, []))) return;
  const problem = `Someone else had pushed to ${branch}, so it went to ${aside}.`;
  note(launch, { type: 'push', n: lastEndedNumber(viewOf(launch)), problem });
}

async function push(launch: LeasedLaunch, head: string, branch: string, others: string[]): Promise<boolean> {
  const { dir, lease } = launch;
  const refs = [`${head}:${branchRef(branch)}`, ...others];
  const args = ['push', '--atomic', '--porcelain', '--no-follow-tags', '--', lease.repo, ...refs];
  // Git LFS uploads from a hook, and the loop runs none.
  const usesLfs = listFolder(join(commonDirOf(dir), 'lfs', 'objects')).length > 0;
  const upload = usesLfs ? await remoteGit(dir, ['lfs', 'push', 'origin', head], PUSH_TIMEOUT_MS) : null;
  const { stdout, problem } = upload?.problem ? upload : await remoteGit(dir, args, PUSH_TIMEOUT_MS);
  if (/\[rejected\] \((fetch first|non-fast-forward)\)/.test(stdout)) return false;
  if (problem) {
    const n = lastEndedNumber(viewOf(launch));
    const text = `It is kept in ${dir} on ${hostname()}, whose worker keeps trying. ${oneLine(problem, 300)}`;
    note(launch, { type: 'push', n, problem: text }, `${n}/push-failed`);
    throw new Error(problem);
  }
  // A push to an address moves no remote-tracking branch, and those show what is safe to delete.
  await git(dir, ['update-ref', `refs/remotes/origin/${branch}`, head]);
  return true;
}

/** Whether another worker has pushed the run since this one did. `null` when the remote times out. */
export async function isSuperseded({ dir, run, lease }: LeasedLaunch, timeoutMs: number): Promise<boolean | null> {
  const asking = ['ls-remote', '--', lease.repo, branchRef(journalBranch(run))];
  const { stdout, problem } = await remoteGit(dir, asking, timeoutMs);
  const [pushed] = stdout.split('\t');
  if (problem) return null;
  return pushed ? !(await descends(dir, runRef(run, 'journal'), pushed)) : false;
}

/** In a new clone, restores the last pushed journal and returns its marks. */
export async function restoreJournal({
  runId,
  run,
  dir,
}: Pick<Launch, 'runId' | 'run' | 'dir'>): Promise<Marks | null> {
  const pushed = await resolveCommit(dir, `refs/remotes/origin/${journalBranch(run)}`);
  const read = async (file: string): Promise<Buffer> =>
    (await gitBytes(dir, ['cat-file', 'blob', `${pushed}:${file}`])).stdout;
  writeWithCopy(journalPath(runId), pushed ? String(await read(JOURNAL_FILE)) : '', { durable: false });
  forgetJournal(runId);
  if (!pushed) return null;
  await git(dir, ['update-ref', runRef(run, 'journal'), pushed]);
  return parseStored(MARKS_FILE, String(await read(MARKS_FILE)), marksSchema);
}

/** The journal has a branch of its own, so that it is not merged with the work. */
export function journalBranch(run: string): string {
  return `ouroboros-journal/${run}`;
}

async function commitJournal({ runId, run, dir, lease }: LeasedLaunch, marks: Marks): Promise<void> {
  const ref = runRef(run, 'journal');
  const parent = await resolveCommit(dir, ref);
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}`;
  const stream = [
    `commit ${ref}`,
    'committer Ouroboros <ouroboros@localhost> now',
    data(`Journal of ${run}, lease ${lease.epoch}\n`),
    ...(parent ? [`from ${parent}`] : []),
    `M 644 inline ${JOURNAL_FILE}`,
    data(readText(journalPath(runId)) ?? ''),
    `M 644 inline ${MARKS_FILE}`,
    data(`${JSON.stringify({ version: 1, ...marks })}\n`),
  ];
  await git(dir, ['fast-import', '--quiet', '--date-format=now'], { input: Buffer.from(`${stream.join('\n')}\n`) });
}
