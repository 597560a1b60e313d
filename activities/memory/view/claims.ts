import { clipMiddle, oneLine } from '../../../core/text.ts';
import { type Claim, isFrontier } from '../format/claim.ts';
import { DEAD_ENDS, MACHINE, numberOf } from '../layout.ts';
import type { Memory } from '../store.ts';
import type { Section } from './fit.ts';
import { claimTree } from './tree.ts';

const WHOLE_STATE = '`ouroboros mem show` lists every claim';

/** The claims share `room` characters, so a long frontier shortens their texts before it drops any. */
export function frontierSection(memory: Memory, room: number, maxText: number): Section {
  const claims = frontierOf(memory);
  const each = Math.min(maxText, Math.max(120, Math.floor(room / claims.length)));
  return {
    heading: 'Frontier',
    items: claims.map((claim) => describeClaim(claim, each)),
    empty: 'Nothing is open, broken or blocked.',
    rest: WHOLE_STATE,
    weight: 4,
  };
}

/** What the memory adds about the open criteria. Their text and state are in the charter. */
export function criterionNotesSection(memory: Memory, criteria: string[], maxText: number): Section {
  const items = frontierOf(memory)
    .filter(({ id }) => criteria.includes(id))
    .flatMap(({ id, current }) => {
      const notes = current
        .replace(/^Not met\b.*/, '')
        .replaceAll('\n- Update ', '\n')
        .trim();
      return notes ? `- \`${id}\`: ${excerpt(notes, maxText)}` : [];
    });
  return { heading: 'Progress on the open criteria', items, rest: WHOLE_STATE, weight: 4 };
}

/** The claims that hold, and the components. */
export function settledSection({ claims }: Memory, maxText: number): Section {
  const items = [...claims.values()]
    .filter((claim) => !isFrontier(claim) && claim.status !== 'superseded' && ![DEAD_ENDS, MACHINE].includes(claim.id))
    .sort(byRecency)
    .map((claim) => describeClaim(claim, maxText));
  return { heading: 'Established', items, rest: WHOLE_STATE, weight: 2 };
}

/** Broken claims, then criteria, then the rest. Each group is newest first. */
function frontierOf(memory: Memory): Claim[] {
  const rank = ({ id, status }: Claim): number => (status === 'broken' ? 0 : id.startsWith('gap-') ? 1 : 2);
  return [...memory.claims.values()].filter(isFrontier).sort((a, b) => rank(a) - rank(b) || byRecency(a, b));
}

export function byRecency(a: Claim, b: Claim): number {
  return numberOf(b.evidence.at(-1)?.record) - numberOf(a.evidence.at(-1)?.record);
}

/** A list item, with up to `maxText` characters of the claim's text. The latest updates are at its end. */
function describeClaim({ id, title, status, current }: Claim, maxText: number): string {
  const head = `- ${status ? `[${status}] ` : ''}\`${id}\` ${oneLine(title, 200)}`;
  return maxText > 0 && current ? `${head} — ${excerpt(current, maxText)}` : head;
}

function excerpt(text: string, max: number): string {
  return oneLine(clipMiddle(text, max), max + 40);
}

/** The claims that are not superseded, each indented under its parent. The frontier's texts have a section of their own. */
export function treeSection(memory: Memory): Section {
  const items = claimTree([...memory.claims.values()], ({ status }) => status !== 'superseded').map(
    ({ claim, depth }) => '  '.repeat(Math.min(depth, 8)) + describeClaim(claim, isFrontier(claim) ? 0 : 200),
  );
  return { heading: 'Claims', items, rest: WHOLE_STATE, weight: 2 };
}
