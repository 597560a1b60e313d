import { liveRuns } from '../../activities/store/runs.ts';
import { Workspace } from '../../activities/workspace/workspace.ts';
import { stopHost } from '../../worker/host/state.ts';
import { say } from '../terminal/output.ts';

export async function down(): Promise<void> {
  const wasUp = await stopHost();
  // With no host, nothing would review an agent's work. Its turn restarts after `up`.
  await Promise.all(liveRuns().map((launch) => new Workspace(launch).stopTurn()));
  if (!wasUp) return say('The host is not running.');
  say('The host is down. Live runs show as interrupted, and go on after "ouroboros up".');
}
