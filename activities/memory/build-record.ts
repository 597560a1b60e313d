import { oneLine } from '../../core/text.ts';
import { digest } from '../store/digest.ts';
import { type CriterionChange, describeChange } from './criterion.ts';
import { formatLessons, type Lessons, SETTLED } from './format/lessons.ts';
import { formatSections, prose, quote } from './format/prose.ts';
import { FAILURE_PREFIX, type FailureKind, type Impact, NOT_RECORDED, type RecordDraft } from './format/record.ts';
import { claimName, MACHINE } from './layout.ts';
import { load, type Memory } from './store.ts';

/** The scribe's and the loop's description of one iteration. */
export interface Narrative {
  title: string;
  what: string;
  why: string;
  method: string;
  result: string;
  impacts: { claim: string; change: string }[];
  failure: { kind: FailureKind; reason: string } | null;
  /** As the scribe gave them, not yet validated. */
  lessons: Lessons;
  /** Records whose work has now been kept, replaced or given up, so that none of them still waits for a fix. */
  settled: string[];
  /** The criteria whose state the loop changed in this iteration. */
  criteria: CriterionChange[];
  /** The ids of all this charter's criteria. */
  criterionIds: string[];
  shelved: { title: string; reason: string } | null;
}

const MAX_SECTION = 6000;
const MAX_IMPACTS = 20;
const MAX_LESSONS = 10;

const REASON_LABEL: Record<FailureKind, string> = { dead_end: 'Rejected', fix: 'To fix', undone: "The owner's reason" };
/** Reserved for the loop. */
const PREFIXES = /^(?:(?:dead[ -]end|fix and resubmit|undone by the owner|Ouroboros run):\s*)+/i;

/** Builds a valid record from any narrative, and adds what it had to change to `corrections`. */
export function buildRecord(
  memory: Memory,
  narrative: Narrative,
  corrections: string[],
): Pick<RecordDraft, 'title' | 'body' | 'impacts' | 'none'> {
  const section = (text: string): string => prose(text, MAX_SECTION) || NOT_RECORDED;
  const { failure } = narrative;
  const reason = failure ? `${REASON_LABEL[failure.kind]}: ${oneLine(failure.reason, 1000) || 'none given.'}\n\n` : '';
  const lessons = formatLessons(validLessons(memory, narrative, corrections));
  const loopImpacts = [
    ...narrative.criteria.map((change) => ({ claim: change.id, change: describeChange(change) })),
    ...(narrative.shelved ? [shelvedClaim(narrative.shelved)] : []),
  ];
  return {
    title: titleOf(narrative),
    body: formatSections({
      What: section(narrative.what),
      Why: section(narrative.why),
      Method: section(narrative.method),
      Result: reason + section(narrative.result),
      ...(lessons && { Lessons: lessons }),
    }),
    impacts: [...scribeImpacts(memory, narrative, corrections), ...loopImpacts].map(
      ({ claim, change }): Impact => ({ claim, change, isNew: !memory.claims.has(claim) }),
    ),
    none: failure ? 'the change was not kept' : 'no claim was named',
  };
}

/** The claim that a shelved unit becomes. */
export function shelvedClaim(unit: { title: string; reason: string }): {
  claim: string;
  title: string;
  change: string;
} {
  const title = oneLine(unit.title, 200).replace(PREFIXES, '');
  return {
    claim: `shelved-${claimName(title) ?? digest(title, 8)}`,
    title: `Shelved: ${title}`.trim(),
    change: `Shelved: ${oneLine(unit.reason, 1000) || 'no reason given'}`,
  };
}

function titleOf({ title, failure }: Narrative): string {
  return (failure ? FAILURE_PREFIX[failure.kind] : '') + (oneLine(title, 200).replace(PREFIXES, '') || 'Untitled');
}

function validLessons(memory: Memory, { lessons, settled }: Narrative, corrections: string[]): Lessons {
  const failureIn = (id: string): FailureKind | null =>
    (memory.records.includes(id) && load(memory.root, 'record', id)?.failure) || null;
  const named = (pairs: [string, string][]): [string, string][] =>
    pairs.slice(0, MAX_LESSONS).flatMap(([given, text]) => {
      const id = /\br-\d{4,}\b/.exec(given)?.[0] ?? claimName(given);
      const line = oneLine(text, 300);
      if (!id || !line) corrections.push(`the lesson on ${quote(given)} was left out: it needs a name and a text`);
      return id && line ? [[id, line] as [string, string]] : [];
    });
  const withdraws = named(lessons.withdraws).filter(([id]) => {
    const isOwners = failureIn(id) === 'undone';
    if (isOwners) corrections.push(`${id} was not withdrawn: only the owner can take back an undo`);
    return !isOwners;
  });
  const fixes = [...new Set(settled)].filter(
    (id) => failureIn(id) === 'fix' && !withdraws.some(([other]) => other === id),
  );
  return {
    abandoned: lessons.abandoned.slice(0, MAX_LESSONS).flatMap((text) => oneLine(text, 500) || []),
    machine: named(lessons.machine),
    withdraws: [...withdraws, ...fixes.map((id): [string, string] => [id, SETTLED])],
  };
}

function scribeImpacts(
  memory: Memory,
  { impacts, criterionIds, criteria }: Narrative,
  corrections: string[],
): Narrative['impacts'] {
  if (impacts.length > MAX_IMPACTS)
    corrections.push(`only the first ${MAX_IMPACTS} of ${impacts.length} impacts were kept`);
  return impacts.slice(0, MAX_IMPACTS).flatMap((impact) => {
    const given = impact.claim.trim().replace(/^NEW /, '');
    const claim = memory.claims.has(given) || criterionIds.includes(given) ? given : claimName(given);
    const change = oneLine(impact.change, 500);
    // A mistyped criterion must not become an open problem of its own.
    const lacksClaim = claim && (criterionIds.includes(claim) || claim.startsWith('gap-')) && !memory.claims.has(claim);
    if (!claim || claim === MACHINE || !change || (lacksClaim && !criteria.some(({ id }) => id === claim))) {
      corrections.push(`the impact on ${quote(given)} was left out: it names no ${change ? 'claim' : 'change'}`);
      return [];
    }
    if (!lacksClaim && !memory.claims.has(claim)) {
      corrections.push(`${quote(given)} is not a claim yet, so its impact is on NEW ${claim}`);
    }
    return { claim, change };
  });
}
