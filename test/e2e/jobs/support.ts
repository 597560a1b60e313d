import { join } from 'node:path';
import { expect } from 'vitest';
import { findMembers } from '../../../activities/process/process-tree.ts';
import { readOwner } from '../../../activities/process/turn-folder.ts';
import { isRunning } from '../../../activities/store/process-identity.ts';

/** A job that notes each start beside the checkout, and then waits until the test opens the gate `job`. */
export const TRAIN = `echo started >> "$GATES/starts"
printf 'epoch 1\\repoch 2\\n'
until [ -e "$GATES/open-job" ]; do [ -e "$GATES" ] || exit 1; sleep 0.05; done
mkdir -p out && cp input.txt out/seen.txt
echo 'loss 0.25' >> train.log
printf '\\033[31mloss 0.25\\033[0m with %s\\n' "$API_TOKEN"
exit "\${1:-0}"
`;

/** The supervisors of the run's jobs, and all that they have started. */
export function jobProcesses(run) {
  return run.view().jobs.flatMap(({ folder }) => {
    const claim = readOwner(join(folder, '../process'));
    return claim ? [claim.supervisor, ...findMembers({ ...claim, members: [], session: null })].filter(isRunning) : [];
  });
}

export const waitsAfter = (run, n) => run.when(({ waiting }) => waiting?.reason === 'job' && waiting.after === n);

/** A job counts as started before it has printed anything. */
export const logShows = (run, pattern, ...flags) =>
  expect.poll(() => run.ouroboros('job', 'logs', 'train', ...flags), { timeout: 90_000 }).toMatch(pattern);
