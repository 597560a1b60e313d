import type { Charter } from '../../../core/charter/charter.ts';
import { fenceFor } from '../../../core/fence.ts';
import { oneLine } from '../../../core/text.ts';
import { digest } from '../../store/digest.ts';
import { formatSections, lines } from './prose.ts';
import type { MemoryRecord } from './record.ts';

/** A version of a run's charter, as its record keeps it. */
export interface CharterVersion {
  record: MemoryRecord;
  run: string;
  hash: string;
  criteria: Map<string, { text: string; ticked: boolean }>;
}

export function charterHash(charter: Charter): string {
  return digest(charter.text, 8);
}

export function charterTitle(run: string, charter: Charter): string {
  return `Ouroboros run: ${run} [${charterHash(charter)}]`;
}

export function formatCharterBody(charter: Charter, previous: string | undefined): string {
  // These headings end a record's body, so indent them in the quoted charter.
  const text = lines(charter.text).replace(/^## (?:Recorded|State Impact)/gm, ' $&');
  const fence = fenceFor(text, 4, '~');
  const criteria = charter.criteria.map(
    ({ id, text, ticked }) => `- [${ticked ? 'accepted' : 'gap'}] ${id}: ${oneLine(text, Number.POSITIVE_INFINITY)}`,
  );
  return formatSections({
    What: previous ? `A new version of the charter, in place of ${previous}.` : 'The charter that this run works to.',
    Why: `The user wrote:\n\n${fence}markdown\n${text}\n${fence}\n\n${criteria.join('\n') || 'It has no criteria.'}`,
    Method: 'Each criterion that the user has not accepted is a claim, open until the loop finds it met.',
    Result: 'The charter is in force from the next iteration.',
  });
}

/** `null` for any other record. The Python Ouroboros adds words after the hash, and lists only open criteria. */
export function readCharterRecord(record: MemoryRecord): CharterVersion | null {
  const [, run, hash] = /^Ouroboros run: (.+) \[([\da-f]{8})\]/.exec(record.title) ?? [];
  if (!run || !hash) return null;
  const listing = record.body.slice(record.body.lastIndexOf('\n~~~~') + 1);
  const criteria = [...listing.matchAll(/^- \[(gap|accepted)\] (\S+): (.*)$/gm)].map(
    ([, mark, id = '', text = '']) => [id, { text, ticked: mark === 'accepted' }] as const,
  );
  return { record, run, hash, criteria: new Map(criteria) };
}
