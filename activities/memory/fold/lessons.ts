import { oneLine } from '../../../core/text.ts';
import { mentionsIn } from '../format/claim.ts';
import { SETTLED } from '../format/lessons.ts';
import { FAILURE_PREFIX, failureOf, type MemoryRecord } from '../format/record.ts';
import { DEAD_ENDS, MACHINE } from '../layout.ts';
import { cite, type Draft, revise } from './draft.ts';
import { addNegative, entriesOf, failureEntry, withoutBullet } from './negative.ts';

const MAX_FACTS = 20;

/** Applies what a record withdraws, then its facts about the machine and its failures. Records go oldest first. */
export function noteLessons(draft: Draft, record: MemoryRecord): void {
  const { withdraws, machine, abandoned } = record.lessons;
  for (const [id, evidence] of withdraws) {
    if (hasFact(draft, id)) setFact(draft, record.id, id, null);
    else withdrawNegative(draft, record.id, id, evidence);
  }
  for (const [topic, fact] of machine) setFact(draft, record.id, topic, fact);
  noteFailures(draft, record, [
    ...(record.failure ? [failureEntry(record)] : []),
    ...abandoned.map((text) => `${FAILURE_PREFIX.dead_end}${oneLine(text, 500)} [rec: ${record.id}]`),
  ]);
}

/** The lines of the claim about the machine, oldest first. */
export function factsOf({ claims }: Pick<Draft['memory'], 'claims'>): string[] {
  return (claims.get(MACHINE)?.current ?? '').split('\n').filter(Boolean);
}

function hasFact(draft: Draft, topic: string): boolean {
  return factsOf(draft).some((line) => line.startsWith(`- ${topic}: `));
}

function setFact(draft: Draft, record: string, topic: string, fact: string | null): void {
  const others = factsOf(draft).filter((line) => !line.startsWith(`- ${topic}: `));
  const lines = fact === null ? others : [...others, `- ${topic}: ${oneLine(fact, 300)}`];
  revise(draft, MACHINE, { title: 'This machine', current: lines.slice(-MAX_FACTS).join('\n') });
  cite(draft, MACHINE, record, topic);
}

function withdrawNegative(draft: Draft, record: string, id: string, evidence: string): void {
  for (const claim of [...draft.claims.values()]) {
    const entries = entriesOf(claim.negative);
    const kept = entries.filter((entry) => {
      // What the same turn tried and gave up is still a dead end after the fix.
      if (evidence === SETTLED && failureOf(withoutBullet(entry)) !== 'fix') return true;
      return (mentionsIn(entry).at(-1) ?? claim.id) !== id;
    });
    if (kept.length === entries.length) continue;
    revise(draft, claim.id, { negative: kept.map((entry) => `- ${withoutBullet(entry)}`).join('\n') });
    cite(draft, claim.id, record, `Withdrew ${id}: ${evidence}`);
  }
}

/** Failures become negative knowledge of the first claim that their record names. */
function noteFailures(draft: Draft, record: MemoryRecord, entries: string[]): void {
  if (entries.length === 0) return;
  const id = record.impacts.find(({ claim }) => draft.claims.has(claim))?.claim ?? DEAD_ENDS;
  if (!draft.claims.has(id))
    revise(draft, id, { title: 'Dead ends', current: 'Rejected work that belongs to no other claim.' });
  addNegative(draft, id, entries);
  cite(draft, id, record.id);
}
