import { fields, git, tryGit } from './command.ts';

export interface Refs {
  /** The branch that is checked out here. */
  current: string | null;
  branches: Record<string, string>;
  /** Newest first. */
  stashes: LogEntry[];
}

export interface LogEntry {
  commit: string;
  /** A reflog keeps whole seconds. */
  at: number;
  message: string;
}

const HEADS = 'refs/heads/';

export function branchRef(branch: string): string {
  return HEADS + branch;
}

/** The branch of a run whose config names none. */
export function runBranch(run: string): string {
  return `ouroboros/${run}`;
}

/** The branch of a backlog's task. */
export function taskBranch(run: string, id: string): string {
  return `ouroboros-task/${run}/${id}`;
}

export function isTaskBranch(name: string): boolean {
  return name.startsWith('ouroboros-task/');
}

export function runRef(run: string, name: string): string {
  return `refs/ouroboros/${run}/${name}`;
}

export function acceptedTag(run: string, iteration: number | string): string {
  return `refs/tags/ouroboros/${run}/ok-${iteration}`;
}

/** Never lists tags or the loop's own refs, which grow with the run. */
export async function readRefs(dir: string): Promise<Refs> {
  const listed = await git(dir, ['for-each-ref', '--format=%(objectname) %(refname) %(HEAD)', HEADS, 'refs/stash']);
  const refs: Refs = { current: null, branches: Object.create(null), stashes: [] };
  for (const line of fields(listed, '\n')) {
    const [commit = '', name = '', mark] = line.split(' ');
    if (name.startsWith(HEADS)) refs.branches[name.slice(HEADS.length)] = commit;
    else refs.stashes = await readReflog(dir, name);
    if (mark === '*') refs.current = name.slice(HEADS.length);
  }
  return refs;
}

/** The latest entries, newest first. */
export async function readReflog(dir: string, ref: string): Promise<LogEntry[]> {
  const log = await tryGit(dir, ['log', '--walk-reflogs', '-500', '--date=unix', '--format=%H %gd %gs', ref, '--']);
  return fields(log, '\n').map((line) => {
    const [, commit = '', seconds, message = ''] = line.match(/^(\w+) \S*@\{(\d+)\} ?(.*)/) ?? [];
    return { commit, at: Number(seconds) * 1000, message };
  });
}

export function resolveCommit(dir: string, name: string): Promise<string | null> {
  return tryGit(dir, ['rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`]);
}

/** Whether `commit` is `ancestor` or comes after it. */
export async function descends(dir: string, commit: string, ancestor: string): Promise<boolean> {
  return commit === ancestor || (await tryGit(dir, ['merge-base', '--is-ancestor', ancestor, commit])) !== null;
}

/** The folder of each worktree of the repository, with its branch. */
export async function listWorktrees(dir: string): Promise<{ path: string; branch: string | null }[]> {
  return fields(await git(dir, ['worktree', 'list', '--porcelain']), '\n\n').map((block) => ({
    path: block.match(/^worktree (.*)$/m)?.[1] ?? '',
    branch: block.match(/^branch refs\/heads\/(.*)$/m)?.[1] ?? null,
  }));
}
