import { oneLine } from '../../core/text.ts';
import { digest } from '../store/digest.ts';
import { cite, type Draft, revise } from './fold/draft.ts';

export interface CriterionChange {
  id: string;
  text: string;
  met: boolean;
  /** One sentence. */
  evidence: string;
}

const MAX_TITLE = 300;

/** The title is the criterion's text, which distinguishes criteria that share an id. */
export function criterionTitle(text: string): string {
  const whole = oneLine(text, Number.POSITIVE_INFINITY);
  return whole.length <= MAX_TITLE ? whole : `${oneLine(whole, MAX_TITLE)} [${digest(whole, 8)}]`;
}

export function describeChange({ met, evidence }: CriterionChange): string {
  return [met ? 'Met' : 'Not met', oneLine(evidence, 500)].filter(Boolean).join(': ');
}

export function setCriterion(draft: Draft, change: CriterionChange, record: string): void {
  const { id, text, met } = change;
  const current = describeChange(change);
  revise(draft, id, { title: criterionTitle(text), status: met ? 'working' : 'open', current });
  cite(draft, id, record, current);
}
