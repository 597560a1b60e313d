import { realpathSync } from 'node:fs';
import { allRuns, isLive } from '../store/runs.ts';
import { within } from '../workspace/git/paths.ts';
import { readLedger } from '../workspace/transaction/ledger.ts';
import { recover } from '../workspace/transaction/recover.ts';
import { Workspace } from '../workspace/workspace.ts';

/** Repairs what a power cut did to the repository during its last run, since a launch's checks would fail on that. */
export async function repairEarlierRun(cwd: string): Promise<void> {
  // By path, because git may not recognise the repository.
  const here = realpathSync(cwd);
  const launch = allRuns().find(({ origin, dir, branch }) => branch && (within(here, origin) || within(here, dir)));
  if (!launch || isLive(launch)) return;
  try {
    const { checkout } = new Workspace(launch);
    const ledger = readLedger(checkout);
    if (ledger) await recover(checkout, ledger);
  } catch {
    // The checks report whatever is still wrong.
  }
}
