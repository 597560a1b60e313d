import { withEndedJobs } from '../../activities/jobs/folder.ts';
import { readView } from '../../activities/store/journal.ts';
import { liveRuns } from '../../activities/store/runs.ts';
import { scheduleIds } from '../../activities/store/schedule.ts';
import { Workspace } from '../../activities/workspace/workspace.ts';
import { runningJobs } from '../../core/journal/facts/jobs.ts';
import { commandLine } from '../../core/shell.ts';
import { stopHost } from '../../worker/host/state.ts';
import { say } from '../terminal/output.ts';

export async function down(): Promise<void> {
  const wasUp = await stopHost();
  // With no host, nothing would review an agent's work. Its turn restarts after `up`.
  await Promise.all(liveRuns().map((launch) => new Workspace(launch).stopTurn()));
  for (const { runId, run } of liveRuns()) {
    const view = readView(runId);
    for (const { name } of view ? runningJobs(withEndedJobs(runId, view)) : [])
      say(`The job "${name}" runs on. To end it: ${commandLine('ouroboros', 'job', 'stop', name, '--run', run)}`);
  }
  if (!wasUp) return say('The host is not running.');
  say('The host is down. Live runs show as interrupted, and go on after "ouroboros up".');
  if (scheduleIds().length > 0) say('Until then, no schedule starts.');
}
