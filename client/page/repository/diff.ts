import { diffBetween } from '../../../activities/workspace/diff/review.ts';
import type { WorkEntry } from '../../../core/journal/events.ts';
import type { Text } from '../data.ts';

/** An iteration's own change. A commit outlives its branch until git collects it. */
export async function readDiff(dir: string, work: WorkEntry | null, maxChars: number): Promise<Text> {
  if (!work) return { missing: 'Nothing was committed.' };
  try {
    return { text: reveal(await diffBetween(dir, work.from, work.commit, maxChars)) };
  } catch {
    return { missing: `Commit ${work.commit.slice(0, 8)} is no longer in the repository.` };
  }
}

/** The rest of the page drops these characters. In a change to code, a reviewer must see that they are there. */
function reveal(diff: string): string {
  const name = (character: string): string =>
    `‹U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}›`;
  return diff.replace(/(?![\t\n]|\r\n)[\p{Cc}\p{Bidi_Control}]/gu, name);
}
