import { oneLine } from '../../core/text.ts';
import { digest } from '../store/digest.ts';
import { type CriterionChange, describeChange } from './criterion.ts';
import { formatSections, prose, quote } from './format/prose.ts';
import { DEAD_END, type Impact, type RecordDraft } from './format/record.ts';
import { claimName } from './layout.ts';
import type { Memory } from './store.ts';

/** The scribe's and the loop's description of one iteration. */
export interface Narrative {
  title: string;
  what: string;
  why: string;
  method: string;
  result: string;
  impacts: { claim: string; change: string }[];
  deadEnd: { reason: string } | null;
  /** The criteria whose state the loop changed in this iteration. */
  criteria: CriterionChange[];
  /** The ids of all this charter's criteria. */
  criterionIds: string[];
  shelved: { title: string; reason: string } | null;
}

const MAX_SECTION = 6000;
const MAX_IMPACTS = 20;

/** Builds a valid record from any narrative, and adds what it had to change to `corrections`. */
export function buildRecord(
  memory: Memory,
  narrative: Narrative,
  corrections: string[],
): Pick<RecordDraft, 'title' | 'body' | 'impacts' | 'none'> {
  const section = (text: string): string => prose(text, MAX_SECTION) || '_(not recorded)_';
  const rejection = narrative.deadEnd
    ? `Rejected: ${oneLine(narrative.deadEnd.reason, 1000) || 'no reason given'}\n\n`
    : '';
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
      Result: rejection + section(narrative.result),
    }),
    impacts: [...scribeImpacts(memory, narrative, corrections), ...loopImpacts].map(
      ({ claim, change }): Impact => ({ claim, change, isNew: !memory.claims.has(claim) }),
    ),
    none: narrative.deadEnd ? 'the change was rejected' : 'no claim was named',
  };
}

/** The claim that a shelved unit becomes. */
export function shelvedClaim(unit: { title: string; reason: string }): {
  claim: string;
  title: string;
  change: string;
} {
  const title = oneLine(unit.title, 200).replace(DEAD_END, '');
  return {
    claim: `shelved-${claimName(title) ?? digest(title, 8)}`,
    title: `Shelved: ${title}`.trim(),
    change: `Shelved: ${oneLine(unit.reason, 1000) || 'no reason given'}`,
  };
}

function titleOf({ title, deadEnd }: Narrative): string {
  // Both prefixes are reserved for the loop.
  const plain = oneLine(title, 200).replace(/^(?:(?:dead[ -]end|Ouroboros run):\s*)+/i, '') || 'Untitled';
  return deadEnd ? DEAD_END + plain : plain;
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
    const lacksClaim = claim && criterionIds.includes(claim) && !memory.claims.has(claim);
    if (!claim || !change || (lacksClaim && !criteria.some(({ id }) => id === claim))) {
      corrections.push(`the impact on ${quote(given)} was left out: it names no ${change ? 'claim' : 'change'}`);
      return [];
    }
    if (!lacksClaim && !memory.claims.has(claim)) {
      corrections.push(`${quote(given)} is not a claim yet, so its impact is on NEW ${claim}`);
    }
    return { claim, change };
  });
}
