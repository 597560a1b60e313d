import { ownEnvironment } from '../../activities/run/environment.ts';
import { announce } from '../launch/announce.ts';
import type { RunFlags } from '../launch/flags.ts';
import { planLaunch } from '../launch/plan.ts';
import { startLaunch } from '../launch/start.ts';
import { follow } from '../logs/follow.ts';
import { localRun } from '../runs/find.ts';
import { say, warn } from '../terminal/output.ts';

export async function run(goal: string | undefined, flags: RunFlags): Promise<void> {
  const plan = await planLaunch(process.cwd(), goal, flags, ownEnvironment());
  for (const note of plan.notes) warn(note);
  const launch = await startLaunch(plan);
  announce(launch, plan.cast);
  if (!flags.foreground) return say('You can close this terminal. Look in with "ouroboros status", "top" or "view".');

  say('Ctrl-C stops following. "ouroboros stop" stops the run.\n');
  const { stopped } = await follow(localRun(launch), {});
  if (stopped?.reason === 'lost') process.exitCode = 1;
}
