import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { pushStoppedRun } from '../../activities/launch/pool-lease.ts';
import { hasEnvironment } from '../../activities/store/environment.ts';
import { forgetJournal } from '../../activities/store/journal.ts';
import { isLeased } from '../../activities/store/launch.ts';
import { allRuns } from '../../activities/store/runs.ts';
import { messageOf } from '../../core/errors.ts';
import { log } from '../log.ts';

/** Keeps trying to push the runs that stopped while their remote was down, those of an earlier process included. */
export async function pushLater(intervalMs: number): Promise<never> {
  for (;;) {
    await pushAll().catch((error) => log('warn', 'The stopped runs could not be read', { error: messageOf(error) }));
    await sleep(intervalMs, null, { ref: false });
  }
}

async function pushAll(): Promise<void> {
  for (const launch of allRuns().filter(isLeased)) {
    const { runId: run, dir } = launch;
    if (hasEnvironment(run) || !existsSync(dir)) continue;
    await pushStoppedRun(launch).catch((error) =>
      log('warn', 'A stopped run is still not pushed', { run, clone: dir, error: messageOf(error) }),
    );
    forgetJournal(run);
  }
}
