import type { Charter } from '../../../core/charter/charter.ts';
import type { Config } from '../../../core/config/schema.ts';
import { CONFIG_FILE } from '../../../core/config/schema.ts';
import { UsageError } from '../../../core/errors.ts';
import { currentIteration } from '../../../core/journal/select.ts';
import type { RunView } from '../../../core/journal/view.ts';
import { charterInForce } from '../../store/charter.ts';
import { viewOf } from '../../store/journal.ts';
import type { Launch } from '../../store/launch.ts';
import { statOf } from '../git/file-names.ts';
import { branchRef, resolveCommit } from '../git/refs.ts';
import { readLedger, readSpans } from '../transaction/ledger.ts';
import type { Span } from '../transaction/ledger-schema.ts';
import { Workspace } from '../workspace.ts';

/** All that a landing reads of a run. It takes no lock, so a live run goes on meanwhile. */
export interface RunSource {
  /** The user's checkout. */
  root: string;
  /** The checkouts that may have the ignored files that checks need, best first. */
  checkouts: string[];
  view: RunView;
  /** The run's branch, as far as the loop has accounted for it. */
  tip: string;
  config: Config;
  charter: Charter | null;
  charterPath: string;
  /** An iteration's own commits, where the list of them is on this disk. */
  spansOf(iteration: number): Span[] | null;
  /** The launch that it was read from, whose sandbox confines the hooks and checks. */
  launch?: Launch;
}

/** `null` for a run that was fetched into a clone. */
export function launchOf(run: Launch | RunSource): Launch | null {
  return 'runId' in run ? run : (run.launch ?? null);
}

export async function sourceOf(launch: Launch): Promise<RunSource> {
  const { origin: root, dir, run, config, charterPath } = launch;
  if (launch.branch === null) {
    throw new UsageError(
      `"${run}" makes no commits, so there is nothing to land: its work is in ${dir}. "ouroboros exec --commit" commits each round.`,
    );
  }
  if (!statOf(root, '.git')) throw new UsageError(`The repository of "${run}" is no longer in ${root}. Put it back.`);
  const { checkout } = new Workspace(launch);
  // The journal is read last, so that it knows of every iteration that these hold.
  const ledger = readLedger(checkout);
  const branch = ledger?.branch ?? launch.branch;
  const tip = await resolveCommit(root, branchRef(branch));
  const view = viewOf(launch);
  if (!tip) {
    const remedy = ledger ? ` Restore it with \`git branch ${branch} ${ledger.head.slice(0, 10)}\`.` : '';
    throw new UsageError(`The run's branch ${branch} is no longer in ${root}.${remedy}`);
  }
  return {
    ...{ root, view, config, charterPath: charterPath ?? CONFIG_FILE },
    checkouts: [...new Set([dir, root])].filter((each) => statOf(each, '.git')),
    // During a turn, the branch may have commits of the actor's that look like the user's.
    tip: ledger && currentIteration(view) ? ledger.head : tip,
    charter: charterPath ? charterInForce(launch) : null,
    spansOf: (iteration) => readSpans(checkout, iteration),
  };
}
