import { allowingLine, describeRefusal } from '../sandbox/describe.ts';
import { type Blocks, code, item, leftOut, section, text } from './markdown.ts';
import type { Sources } from './sources.ts';

export function refusalsSection({ view, max }: Sources): Blocks {
  const refusals = view.refusals.toSorted((a, b) => b.count - a.count);
  const items = refusals.slice(0, max).map((refusal) => {
    const line = allowingLine(refusal, view.sandbox?.[refusal.kind] ?? []);
    return item(`${text(describeRefusal(refusal), 400)}.${line ? ` To allow it: ${code(line)}` : ''}`);
  });
  if (items.length === 0) return [];
  return section('Refused by the sandbox', [
    'Allow only what you recognise: the agents chose what to try.',
    items.join('\n'),
    leftOut(refusals.length - items.length, 'more'),
  ]);
}
