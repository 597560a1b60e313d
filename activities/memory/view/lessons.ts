import { oneLine } from '../../../core/text.ts';
import { startDraft } from '../fold/draft.ts';
import { factsOf, noteLessons } from '../fold/lessons.ts';
import { entriesOf, failureEntry, withoutBullet } from '../fold/negative.ts';
import { type Claim, mentionsIn } from '../format/claim.ts';
import { failureOf, type MemoryRecord } from '../format/record.ts';
import { DEAD_ENDS, MACHINE, numberOf, pathOf } from '../layout.ts';
import { loadAll, type Memory } from '../store.ts';
import { byRecency } from './claims.ts';
import type { Section } from './fit.ts';
import { MAX_UNFOLDED, recentlyFolded } from './records.ts';

/** Already more than fits in a prompt. */
const MAX_ENTRIES = 300;

interface Entry {
  text: string;
  /** The claim that holds it. */
  claim: string;
  record: string | undefined;
  age: number;
}

/** The machine's facts and the two kinds of failure, as they stand once the unfolded records are counted. */
export function lessonSections(memory: Memory, exceptRecord?: string): { machine: Section; failures: Section[] } {
  const unfolded = loadAll(memory.root, 'record', memory.unfolded.slice(-MAX_UNFOLDED));
  const draft = startDraft(memory);
  for (const record of unfolded) noteLessons(draft, record);
  const held = [...draft.claims.values()].sort(byRecency).flatMap(entriesIn);
  const isLoopsOwn = ({ text }: Entry): number => Number(failureOf(text) !== null);
  const all = [...unheld(recentlyFolded(memory), unfolded, held), ...held]
    .filter((entry) => !(exceptRecord && entry.record === exceptRecord && isLoopsOwn(entry)))
    .sort((a, b) => b.age - a.age || isLoopsOwn(b) - isLoopsOwn(a));
  const fixes = all.filter(({ text }) => failureOf(text) === 'fix');
  return {
    machine: {
      heading: 'This machine, as earlier turns found it',
      items: factsOf(draft),
      rest: `\`ouroboros mem show ${MACHINE}\` prints them`,
      weight: 3,
    },
    failures: [
      failureSection('Worth finishing', fixes),
      failureSection(
        'Do not try again',
        all.filter(({ text }) => failureOf(text) !== 'fix'),
      ),
    ],
  };
}

function failureSection(heading: string, entries: Entry[]): Section {
  return {
    heading,
    items: entries
      .slice(0, MAX_ENTRIES)
      .map(({ claim, text }) => `- ${claim === DEAD_ENDS ? '' : `\`${claim}\`: `}${oneLine(text, 800)}`),
    total: entries.length,
    rest: `each claim holds its own, in ${pathOf('claim', '*')}`,
    weight: 3,
  };
}

/** Newest first. An entry that mentions no record is no newer than the one after it. */
function entriesIn({ id, negative, evidence }: Claim): Entry[] {
  let age = numberOf(evidence.at(-1)?.record);
  return entriesOf(negative)
    .reverse()
    .map((entry) => {
      const record = mentionsIn(entry).at(-1);
      if (record) age = numberOf(record);
      return { text: withoutBullet(entry), claim: id, record, age };
    });
}

/** Recent failures that no claim holds: the Python Ouroboros leaves that to its scribe, and a user may replace them. */
function unheld(folded: MemoryRecord[], unfolded: MemoryRecord[], held: Entry[]): Entry[] {
  const known = new Set([
    ...held.filter(({ text }) => failureOf(text)).map(({ record }) => record),
    ...[...folded, ...unfolded].flatMap(({ lessons }) => lessons.withdraws.map(([id]) => id)),
  ]);
  return folded
    .filter(({ id, failure }) => failure && !known.has(id))
    .map((record) => ({ text: failureEntry(record), claim: DEAD_ENDS, record: record.id, age: numberOf(record.id) }));
}
