import { iterationWord } from '../../core/journal/facts/progress.ts';
import { iterationOf } from '../../core/journal/select.ts';
import type { RunView } from '../../core/journal/view.ts';
import { clip, oneLine } from '../../core/text.ts';
import { bullets, section } from './prompt.ts';

const UNDOS_SHOWN = 10;

/** What the owner has undone since iteration `since` ended. After that, the memory has it. */
export function undoSection(view: RunView, since: number): string {
  const lines = view.undos
    .filter(({ after, problem }) => after !== null && after >= since && !problem)
    .slice(-UNDOS_SHOWN)
    .map(({ iterations, reason }) => {
      const undone = iterations.flatMap((n) => iterationOf(view, n) ?? []);
      const named = undone.map(({ n, did }) => `${iterationWord(view)} ${n} (${oneLine(did, 100)})`).join(' and ');
      const files = clip([...new Set(undone.flatMap(({ work }) => work?.files ?? []))].join(', '), 300);
      return `The owner undid ${named}, which changed ${files}. ${reason ? `The reason: ${reason}` : 'No reason was given.'}`;
    });
  return section(
    'Undone by the owner',
    bullets(lines),
    lines.length > 0 &&
      'That work is no longer in the tree. Whatever was asked before, it is not to be redone as it was, or built on.',
  );
}
