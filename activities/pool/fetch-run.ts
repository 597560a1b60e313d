import { parseCharter } from '../../core/charter/parse.ts';
import { parseConfig } from '../../core/config/parse.ts';
import { CONFIG_FILE, defaultConfig } from '../../core/config/schema.ts';
import { HARNESS_NAMES } from '../agents/harness/registry.ts';
import { viewOfText } from '../store/journal.ts';
import { fields, git, tryGit } from '../workspace/git/command.ts';
import { branchRef, descends, resolveCommit, runBranch } from '../workspace/git/refs.ts';
import type { RunSource } from '../workspace/land/source.ts';
import { JOURNAL_FILE, journalBranch } from './push.ts';
import { remoteGit } from './remote.ts';

const FETCH_TIMEOUT_MS = 10 * 60_000;

/**
 * Fetches a pool's run into the user's clone; `null` if no remote has it. Only the clone's own remotes are asked,
 * since anyone on the cluster can write the address in a run's snapshot.
 */
export async function fetchRun(root: string, run: string): Promise<RunSource | null> {
  if ((await tryGit(root, ['check-ref-format', branchRef(runBranch(run))])) === null) return null;
  const remotes = fields(await git(root, ['remote']), '\n').sort(
    (a, b) => Number(b === 'origin') - Number(a === 'origin'),
  );
  let failure: string | null = null;
  for (const remote of remotes) {
    const tracking = (branch: string): string => `refs/remotes/${remote}/${branch}`;
    const fetch = (...branches: string[]): ReturnType<typeof remoteGit> => {
      const specs = branches.map((branch) => `+${branchRef(branch)}:${tracking(branch)}`);
      return remoteGit(root, ['fetch', '--quiet', '--no-tags', '--', remote, ...specs], FETCH_TIMEOUT_MS);
    };
    const { problem } = await fetch(runBranch(run), journalBranch(run));
    if (problem && !problem.includes("couldn't find remote ref")) failure ??= problem;
    const view = problem
      ? null
      : viewOfText(await git(root, ['cat-file', 'blob', `${tracking(journalBranch(run))}:${JOURNAL_FILE}`]));
    if (view?.run !== run) continue;
    const baseBranch = view.baseBranch && (await tryGit(root, ['check-ref-format', '--branch', view.baseBranch]));
    if (baseBranch) await fetch(baseBranch);

    const pushed = await git(root, ['rev-parse', tracking(runBranch(run))]);
    // The user may have resolved a conflict on a copy of the branch.
    const local = await resolveCommit(root, branchRef(runBranch(run)));
    const tip = local && (await descends(root, local, pushed)) ? local : pushed;
    return { root, checkouts: [root], view, tip, spansOf: () => null, ...(await settingsAt(root, tip)) };
  }
  if (failure) throw new Error(failure);
  return null;
}

async function settingsAt(
  root: string,
  commit: string,
): Promise<Pick<RunSource, 'config' | 'charter' | 'charterPath'>> {
  const read = (path: string): Promise<string | null> => tryGit(root, ['cat-file', 'blob', `${commit}:./${path}`]);
  const written = await read(CONFIG_FILE);
  const config = written
    ? parseConfig(written, { file: CONFIG_FILE, harnesses: HARNESS_NAMES }).config
    : defaultConfig();
  const text = await read(config.goal);
  return { config, charterPath: config.goal, charter: text ? parseCharter(text, config.goal) : null };
}
