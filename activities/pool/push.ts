import * as z from 'zod/mini';
import { readText } from '../store/files.ts';
import { forgetJournal, journalPath } from '../store/journal.ts';
import type { Launch, LeasedLaunch } from '../store/launch.ts';
import { writeWithCopy } from '../store/repair.ts';
import { parseStored } from '../store/stored-file.ts';
import { git, gitBytes } from '../workspace/git/command.ts';
import { branchRef, descends, resolveCommit, runRef } from '../workspace/git/refs.ts';
import { loadLedger } from '../workspace/transaction/ledger.ts';
import { Workspace } from '../workspace/workspace.ts';
import { remoteGit } from './remote.ts';

const PUSH_TIMEOUT_MS = 10 * 60_000;
const JOURNAL_FILE = 'journal.jsonl';
const MARKS_FILE = 'marks.json';

/** Where the run's branch began, and how far a critic has read it. */
const marksSchema = z.object({ base: z.string(), reviewed: z.string() });
type Marks = z.infer<typeof marksSchema>;

/**
 * Pushes the run's branch and its journal, both or neither, and never by force.
 * `false` when someone else has since pushed to either, as in a takeover.
 */
export async function pushRun(launch: LeasedLaunch): Promise<boolean> {
  const { dir, run, lease } = launch;
  const { head, base, reviewed, branch } = await loadLedger(new Workspace(launch).checkout);
  await commitJournal(launch, { base, reviewed });
  const refs = [`${head}:${branchRef(branch)}`, `${runRef(run, 'journal')}:${branchRef(journalBranch(run))}`];
  const push = ['push', '--atomic', '--porcelain', '--no-follow-tags', '--', lease.repo, ...refs];
  const { stdout, problem } = await remoteGit(dir, push, PUSH_TIMEOUT_MS);
  if (/\[rejected\] \((fetch first|non-fast-forward)\)/.test(stdout)) return false;
  if (problem) throw new Error(problem);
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
function journalBranch(run: string): string {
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
