import { git } from './command.ts';
import { type LogEntry, readReflog } from './refs.ts';

export interface StashEdits {
  /** The commits of an agent's stashes. */
  drop: string[];
  /** The user's stashes that an agent dropped, newest first. */
  store: LogEntry[];
}

export async function applyStashEdits(dir: string, { drop, store }: StashEdits): Promise<void> {
  const listed = (await readReflog(dir, 'refs/stash')).map(({ commit }) => commit);
  for (const [at, commit] of [...listed.entries()].reverse()) {
    if (drop.includes(commit)) await git(dir, ['stash', 'drop', '--quiet', `stash@{${at}}`]);
  }
  for (const { commit, message } of store.toReversed()) {
    if (!listed.includes(commit)) await git(dir, ['stash', 'store', '--quiet', `--message=${message}`, commit]);
  }
}
