import type { RunView } from '../../core/journal/view.ts';
import { plural } from '../../core/text.ts';
import { writeWhole } from '../store/files.ts';
import { note, notice, viewOf } from '../store/journal.ts';
import { type Launch, runPath } from '../store/launch.ts';
import { BUDGET, bullets, section } from './prompt.ts';

const SHOWN_TO_CRITIC = 10;

/** Gives the waiting messages to the actor of iteration `n`. */
export function deliverSteering(launch: Launch, n: number): void {
  const ids = viewOf(launch).steering.flatMap((message) => (message.n === null ? message.id : []));
  if (ids.length > 0) note(launch, { type: 'steered', n, ids });
}

/** The newest messages that fit. The earlier ones go to a file, and both the actor and the user are told. */
export function actorSteering(launch: Launch, view: RunView, n: number): string {
  const { shown, left } = newestThatFit(view.steering.filter((message) => message.n === n).map(({ text }) => text));
  const file = runPath(launch.runId, 'turns', launch.id, `${n}-steering.md`);
  const count = plural(left.length, 'earlier message');
  if (left.length > 0) {
    writeWhole(file, `${bullets(left)}\n`);
    const text = `The steering was too long for one prompt, so the actor was asked to read ${count} in ${file}. Put lasting rules in the charter.`;
    notice(launch, n, { kind: 'steering', text });
  }
  return section(
    'Steering from the owner, oldest first, which outranks the hand-off',
    left.length > 0 && `First read the ${count} in ${file}. Where two disagree, the later wins.`,
    bullets(shown),
  );
}

export function criticSteering({ steering }: RunView): string {
  const labelled = steering.slice(-SHOWN_TO_CRITIC).map(({ n, text }) => `(${n ? `given to #${n}` : 'new'}) ${text}`);
  const { shown } = newestThatFit(labelled);
  const left = steering.length - shown.length;
  return section(
    'Steering from the owner, oldest first, which outranks all else',
    bullets(shown),
    steering.length > 0 &&
      `Each goes to one actor only, so repeat in your reply what still applies.${left > 0 ? ` ${plural(left, 'earlier message')} not shown.` : ''}`,
  );
}

/** Both lists are oldest first. A text that was sent again counts once, at its latest place. */
function newestThatFit(texts: string[]): { shown: string[]; left: string[] } {
  const distinct = [...new Set(texts.toReversed())].reverse();
  let room = BUDGET.steering;
  const lastLeft = distinct.findLastIndex((text) => {
    room -= bullets([text]).length + 1;
    return room < 0;
  });
  // The newest is always shown: a single message is bounded when it is sent.
  const first = Math.min(lastLeft + 1, distinct.length - 1);
  return { shown: distinct.slice(first), left: distinct.slice(0, first) };
}
