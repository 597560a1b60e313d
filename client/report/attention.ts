import { decisionsOf } from '../../core/journal/facts/decisions.ts';
import { needsOf } from '../../core/journal/facts/needs.ts';
import { heldIterations } from '../../core/journal/select.ts';
import { plural } from '../../core/text.ts';
import { type Blocks, code, item, latest, section, text } from './markdown.ts';
import { numbered, type Sources } from './sources.ts';

export function needsSection({ view, status, now }: Sources): Blocks {
  const held = heldIterations(view).length;
  const items = needsOf(view, status, now).map(({ text: words, command }) =>
    item(`${text(words, 700)}${command ? ` ${code(command)}` : ''}`),
  );
  if (held > 0) {
    items.push(
      item(
        `The branch holds work that no critic has passed, from ${plural(held, 'iteration')}. Read it before you merge.`,
      ),
    );
  }
  return section('Needs you', [items.join('\n')]);
}

export function decisionsSection({ view, max }: Sources): Blocks {
  const items = decisionsOf(view).map(({ n, question, answer }) =>
    item(
      `**${numbered(view, n)}:** ${question ? text(question, 1000) : 'The actor asked a question.'}`,
      `**Answer:** ${text(answer, max === Number.POSITIVE_INFINITY ? answer.length : 600)}`,
    ),
  );
  if (items.length === 0) return [];
  const advice = view.stopped ? '' : ' `ouroboros steer` overrules one.';
  return section('Decisions made for you', [
    `The critic answered ${plural(items.length, 'question')} in your place.${advice}`,
    ...latest(items, max),
  ]);
}
