import { errorAt } from '../config/problem.ts';
import { oneLine } from '../text.ts';
import { EXHAUSTION_POLICIES, type Exhaustion } from './charter.ts';
import { prose } from './lines.ts';
import type { Section } from './sections.ts';

const POLICY_WORD = /(?<![a-z])(?:creative|maintain|report(?:\\?_|-|\s)?done)(?![a-z])/i;

/** The first policy word in the section. Sentences that name none leave the default; a wrong word alone is refused. */
export function readExhaustion(section: Section | undefined, file: string): Exhaustion {
  const text = prose(section?.body ?? []);
  const word = POLICY_WORD.exec(text)?.[0].toLowerCase();
  if (word) return word === 'creative' || word === 'maintain' ? word : 'report_done';
  const said = section?.body.find((line) => /\p{L}/u.test(line.text));
  if (said && text.split(/\s+/).length <= 3) {
    const remedy = `Write one of ${EXHAUSTION_POLICIES.join(', ')}.`;
    throw errorAt(file, said.number, `unknown exhaustion policy "${oneLine(text, 60)}". ${remedy}`);
  }
  return 'creative';
}
