import { undoOf } from '../journal/facts/undos.ts';
import type { RunView } from '../journal/view.ts';
import { type Blocks, code, item, latest, section, text } from './markdown.ts';
import { numbered, type Sources, titled } from './sources.ts';

export function deadEndsSection({ view, max }: Sources): Blocks {
  // Held work is reverted together with the later iteration that was rejected.
  const rejectedWith = new Map(
    view.iterations.flatMap((later) =>
      later.ruled?.action === 'revert' ? later.ruled.alongWith.map((n) => [n, later] as const) : [],
    ),
  );
  const items = view.iterations
    .filter(({ outcome, revertedByUser }) => outcome === 'reverted' && !revertedByUser)
    .map((iteration) => {
      const { n, critic, ruled } = rejectedWith.get(iteration.n) ?? iteration;
      const why = [
        ...(ruled?.reasons ?? []),
        critic?.verdict === 'reject' || critic?.verdict === 'revise' ? critic.reason : '',
      ]
        .join(' ')
        .trim();
      return item(
        titled(view, iteration),
        n === iteration.n ? why && `Why: ${text(why, 400)}` : `It was reverted along with iteration ${n}.`,
        restoring(ruled?.restore),
      );
    });
  const byUser = view.iterations
    .filter(({ revertedByUser }) => revertedByUser)
    .map((each) => {
      const undo = undoOf(view, each.n);
      return item(titled(view, each), undo?.reason && `Why: ${text(undo.reason, 400)}`, restoring(undo?.restore));
    });
  return [...section('Dead ends', latest(items, max)), ...section('Reverted by you', latest(byUser, max))];
}

export function setAsideSection({ view, max }: Sources): Blocks {
  const items = view.notices
    .filter(({ restore }) => restore)
    .map(({ n, text: words, restore }) => item(during(view, n, text(words, 400)), restoring(restore)));
  return section('Undone or set aside', latest(items, max));
}

/** The user's steering, and the notices that no other section shows. Repeats are shown once. */
export function notesSection({ view, max }: Sources): Blocks {
  const notes = new Map<string, { at: number; n: number; times: number }>();
  for (const { at, n, kind, restore, text: words } of view.notices) {
    if (!restore && kind !== 'weakened_tests') notes.set(words, { at, n, times: (notes.get(words)?.times ?? 0) + 1 });
  }
  const lines = [
    ...[...notes].map(([words, { at, n, times }]) => ({
      at,
      line: during(view, n, `${text(words, 400)}${times > 1 ? ` (${times} times in all)` : ''}`),
    })),
    ...view.steering.map(({ at, n, text: words }) => ({
      at,
      line:
        n === null
          ? `Your steering has not reached an agent: ${text(words)}`
          : during(view, n, `You steered: ${text(words)}`),
    })),
  ];
  const items = lines.sort((a, b) => a.at - b.at).map(({ line }) => item(line));
  return section('Along the way', latest(items, max));
}

function during(view: RunView, n: number, line: string): string {
  return n > 0 ? `${numbered(view, n)}: ${line}` : line;
}

function restoring(command: string | null | undefined): string | null {
  return command ? `To restore it: ${code(command)}` : null;
}
