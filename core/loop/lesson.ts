import type { Ruled } from '../journal/events.ts';
import { found } from './finding.ts';
import type { Ruling } from './ruling.ts';
import type { Verdict } from './verdict.ts';

/** What a ruling says about trying the same work again. `said` is the critic's own verdict. */
export function lessonOf({ verdict, findings }: Ruling, said: Verdict | null): Ruled['lesson'] {
  if (verdict === 'revise') return 'fix_and_resubmit';
  if (verdict !== 'reject') return found(findings, 'inconclusive') ? 'unknown' : null;
  if (said === 'reject') return 'do_not_retry';
  // A broken check shows a defect in the change. A metric that falls short shows that the idea does not pay.
  return said !== 'revise' && found(findings, 'metric_worse', 'metric_flat') ? 'do_not_retry' : 'fix_and_resubmit';
}
