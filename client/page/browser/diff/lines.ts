import { diffWordsWithSpace } from 'diff';
import type { Hunk } from '../../data.ts';

export interface Line {
  kind: 'added' | 'removed' | 'same' | 'gap' | 'remark';
  text: string;
  /** Its number before the change, and after it. */
  before?: number;
  after?: number;
  /** The line that it replaces, or that replaces it. */
  other?: string;
}

export interface Piece {
  text: string;
  changed: boolean;
}

/** Bounds the time that one pair of lines can take. */
const MAX_EDITS = 200;
/** With less than this in common, marks would cover most of the line and say nothing. */
const MIN_SHARED = 0.4;

export function linesOf(hunks: Hunk[]): Line[] {
  const lines = hunks.flatMap(({ oldStart, newStart, lines: signed }, index) => {
    let [before, after] = [oldStart, newStart];
    const gap: Line[] = index > 0 ? [{ kind: 'gap', text: '⋯' }] : [];
    const numbered = signed.map((line): Line => {
      const text = line.slice(1);
      if (line.startsWith('+')) return { kind: 'added', text, after: after++ };
      if (line.startsWith('-')) return { kind: 'removed', text, before: before++ };
      return line.startsWith('\\')
        ? { kind: 'remark', text }
        : { kind: 'same', text, before: before++, after: after++ };
    });
    return gap.concat(numbered);
  });
  pairUp(lines);
  return lines;
}

/** Pairs each run of removed lines with the added lines that follow it, in order. */
function pairUp(lines: Line[]): void {
  let removed: Line[] = [];
  let paired = 0;
  for (const line of lines.filter(({ kind }) => kind !== 'remark')) {
    if (line.kind === 'added') {
      const old = removed[paired++];
      if (old) [old.other, line.other] = [line.text, old.text];
      continue;
    }
    if (paired > 0 || line.kind !== 'removed') [removed, paired] = [[], 0];
    if (line.kind === 'removed') removed.push(line);
  }
}

/** The line's text, split at the words that differ from its counterpart's. */
export function piecesOf({ kind, text, other }: Line): Piece[] {
  const whole = [{ text, changed: false }];
  if (other === undefined) return whole;
  const [before, after] = kind === 'added' ? [other, text] : [text, other];
  const changes = diffWordsWithSpace(before, after, { maxEditLength: MAX_EDITS }) ?? [];
  const shared = changes.reduce((sum, { added, removed, value }) => sum + (added || removed ? 0 : value.length), 0);
  if (changes.length === 0 || shared < MIN_SHARED * Math.min(before.length, after.length)) return whole;
  return changes
    .filter(({ added, removed }) => !(kind === 'added' ? removed : added))
    .map(({ added, removed, value }) => ({ text: value, changed: added || removed }));
}
