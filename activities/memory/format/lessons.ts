import { splitAt } from './prose.ts';

/** The evidence for a withdrawal that the loop makes because the work no longer waits for a fix. */
export const SETTLED = 'it no longer waits for a fix';

/** What a record teaches later turns, besides its own success or failure. Each text is one line. */
export interface Lessons {
  /** Approaches that were tried and given up, each with the reason. */
  abandoned: string[];
  /** Facts about the machine, by topic. A fact replaces the earlier one on its topic. */
  machine: [topic: string, fact: string][];
  /** What no longer holds: a record's failure, a topic's fact, or a claim's negative knowledge that cites no record. */
  withdraws: [id: string, evidence: string][];
}

export function formatLessons({ abandoned, machine, withdraws }: Lessons): string {
  return [
    ...abandoned.map((text) => `- abandoned — ${text}`),
    ...machine.map(([topic, fact]) => `- machine ${topic} — ${fact}`),
    ...withdraws.map(([id, evidence]) => `- withdraws ${id} — ${evidence}`),
  ].join('\n');
}

export function parseLessons(body: string): Lessons {
  const [, last] = splitAt(splitAt(body, 'Recorded')[0], 'Lessons');
  // Only the last written section counts: an earlier heading may be part of a quoted charter.
  const section = /^## /m.test(last) ? '' : last;
  const pairs = (word: string): [string, string][] =>
    [...section.matchAll(new RegExp(`^- ${word} ([a-z0-9-]+) — (\\S.*)$`, 'gm'))].map(([, id = '', text = '']) => [
      id,
      text,
    ]);
  return {
    abandoned: [...section.matchAll(/^- abandoned — (\S.*)$/gm)].map(([, text = '']) => text),
    machine: pairs('machine'),
    withdraws: pairs('withdraws'),
  };
}
