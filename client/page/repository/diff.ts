import { diffBetween } from '../../../activities/git/review.ts';
import type { WorkEntry } from '../../../core/journal/events.ts';
import type { Text } from '../data.ts';

/** An iteration's own change. A commit outlives its branch until git collects it. */
export async function readDiff(dir: string, work: WorkEntry | null, maxChars: number): Promise<Text> {
  if (!work) return { missing: 'Nothing was committed.' };
  try {
    return { text: await diffBetween(dir, work.from, work.commit, maxChars) };
  } catch {
    return { missing: `Commit ${work.commit.slice(0, 8)} is no longer in the repository.` };
  }
}
