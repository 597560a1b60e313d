import { decisionsOf } from '../../../core/journal/facts/decisions.ts';
import { iterationWord } from '../../../core/journal/facts/progress.ts';
import type { RunView } from '../../../core/journal/view.ts';
import { clip } from '../../../core/text.ts';
import type { Item } from '../data.ts';

/** A long run answers hundreds of questions. The table has them all. */
const MAX_ITEMS = 200;

/** How the steering that overrules a decision begins. */
export function overruling(n: number): string {
  return `I overrule the critic's decision in iteration ${n}`;
}

export function decidedOf(view: RunView): Item[] {
  return decisionsOf(view)
    .slice(-MAX_ITEMS)
    .toReversed()
    .map(({ n, question, answer }) => {
      const isOverruled = view.steering.some(({ text }) => text.startsWith(`${overruling(n)} `));
      const said = `${question && clip(answer, 400)}${isOverruled ? ' You have overruled this.' : ''}`;
      return {
        n,
        title: clip(question || answer, 400),
        text: said.trim(),
        ...(isOverruled && { mark: 'superseded' as const }),
      };
    });
}

export function steeringOf(view: RunView): Item[] {
  const word = iterationWord(view);
  const waits = `Waiting for the next ${view.stopped ? 'launch' : 'actor'}.`;
  const messages = view.steering.map(({ at, text, n }): [number, Item] => [
    at,
    n === null
      ? { mark: 'open', title: clip(text, 1000), text: waits }
      : { mark: 'met', title: clip(text, 1000), text: `Given to the actor of ${word} ${n}.`, n },
  ]);
  const undos = view.undos.map(({ at, n, reason, after, problem, restore }): [number, Item] => {
    const title = `Undo ${word} ${n}${reason && `: ${reason}`}`;
    if (after === null) return [at, { mark: 'open', title, text: 'Waiting for the work in flight to end.', n }];
    if (problem) return [at, { mark: 'broken', title, text: problem, n }];
    return [at, { mark: 'met', title, text: restore ? 'Done. To restore it:' : 'Done.', command: restore, n }];
  });
  return [...messages, ...undos]
    .sort(([one], [other]) => other - one)
    .slice(0, MAX_ITEMS)
    .map(([, item]) => item);
}

/** What can be restored comes first. A notice that repeats is shown once. */
export function notesOf({ notices }: RunView): Item[] {
  const notes = new Map<string, { item: Item; times: number }>();
  for (const { n, text, restore } of notices.toReversed()) {
    const note = notes.get(`${text}\0${restore}`) ?? { item: { n, title: text, command: restore }, times: 0 };
    notes.set(`${text}\0${restore}`, { ...note, times: note.times + 1 });
  }
  return [...notes.values()]
    .map(({ item, times }) => (times > 1 ? { ...item, text: `${times} times in all.` } : item))
    .sort((one, other) => Number(Boolean(other.command)) - Number(Boolean(one.command)))
    .slice(0, MAX_ITEMS);
}
