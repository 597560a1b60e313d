import { heldIterations } from '../../core/journal/select.ts';
import type { RunView } from '../../core/journal/view.ts';
import { NO_PROOF, type Proof, withBaseline, withEvidence } from '../../core/loop/proof.ts';
import type { Policy } from '../../core/run/policy.ts';
import type { HeldWork } from '../../core/steps.ts';
import { viewOf } from '../journal/write.ts';
import type { Launch } from '../run/launch.ts';
import { policyOf } from '../run/settings.ts';
import { takeBearings } from './orient.ts';

export async function findHeldWork(launch: Launch): Promise<HeldWork | null> {
  const view = viewOf(launch);
  const last = heldIterations(view).at(-1);
  if (!last?.work) return null;
  const { product, productTree, patchId } = last.work;
  return {
    ...(await takeBearings(launch, last.n)),
    iteration: last.n,
    change: { changed: true, product, productTree, patchId },
    proof: provedBefore(view, last.launch, policyOf(launch)),
  };
}

/** A new baseline would include the held work, and so excuse whatever it broke. */
function provedBefore({ baseline, iterations }: RunView, launch: string, policy: Policy): Proof {
  return iterations
    .filter((iteration) => iteration.launch === launch && iteration.outcome === 'kept' && iteration.checks.length > 0)
    .reduce(
      (proof, { checks, metric }) => withEvidence(proof, { results: checks, metric }, policy),
      withBaseline(NO_PROOF, { results: baseline.checks, metric: baseline.metric }),
    );
}
