import type { Charter } from '../../core/charter/charter.ts';
import { markerOf } from '../../core/charter/items.ts';
import { CHARTER_TEMPLATE } from '../../core/charter/template.ts';
import type { CriterionView } from '../../core/journal/view.ts';

/** They tell the user how to fill the template in. The user's own comments may be meant for the agents. */
const TEMPLATE_COMMENTS = CHARTER_TEMPLATE.match(/<!--.*?-->\n+/gs) ?? [];

/** The charter with each criterion's id and state in place of its box, so that a prompt has each criterion once. */
export function charterText({ text, criteria }: Charter, states: readonly CriterionView[]): string {
  const lines = text.split('\n');
  for (const { id, line: number } of criteria) {
    const raw = lines[number - 1] ?? '';
    const indent = raw.slice(0, raw.length - raw.trimStart().length);
    const wording = markerOf({ number, raw, text: raw.trim(), indent: indent.length, code: null })?.text ?? raw.trim();
    lines[number - 1] = `${indent}- [${stateOf(states.find((state) => state.id === id))}: ${id}] ${wording}`;
  }
  return TEMPLATE_COMMENTS.reduce((rest: string, comment) => rest.replace(comment, ''), lines.join('\n'));
}

function stateOf(criterion: CriterionView | undefined): string {
  if (criterion?.heldOpen) return 'held open';
  return criterion?.met ? 'met' : 'open';
}
