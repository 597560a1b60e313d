import { ApplicationFailure, Context } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import { findDue, noteNight } from '../../activities/launch/scheduled/nights.ts';
import { whyNothingToDo } from '../../activities/launch/scheduled/nothing-to-do.ts';
import { planNight } from '../../activities/launch/scheduled/plan-night.ts';
import { viewOf } from '../../activities/store/journal.ts';
import { readLaunch } from '../../activities/store/launch.ts';
import { isLive } from '../../activities/store/runs.ts';
import { readSchedule, type Schedule, scheduleIds, withScheduleLock } from '../../activities/store/schedule.ts';
import { withGitEnvironment } from '../../activities/workspace/git/command.ts';
import { messageOf } from '../../core/errors.ts';
import type { Night, ScheduleSteps } from '../../core/schedule/night.ts';
import { commandLine } from '../../core/shell.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { startWorkflow } from '../cluster/start-workflow.ts';
import { startRunOn } from '../start-run.ts';
import { deleteTemporalSchedule } from './temporal-schedule.ts';

const HEARTBEAT_MS = 500;
const RUN_ID = /^[a-z0-9-]{1,60}$/;

/** The activity of a schedule's workflow. It is here, and not with the other steps, because it starts a workflow. */
export function scheduleSteps(client: Promise<Client>, cluster: Cluster): ScheduleSteps {
  return {
    async startNight(id: unknown) {
      if (typeof id !== 'string' || !RUN_ID.test(id))
        throw ApplicationFailure.nonRetryable('This is not a schedule.', 'Refused');
      const context = Context.current();
      const heartbeat = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
      try {
        if (scheduleIds().includes(id)) return await withScheduleLock(id, () => startIfDue(id, cluster));
        // It was removed while the host was down.
        await deleteTemporalSchedule(await client, id);
        return null;
      } finally {
        clearInterval(heartbeat);
      }
    },
  };
}

/** Anyone on the cluster can trigger a Schedule, so only this disk says whether a launch is due. */
async function startIfDue(id: string, cluster: Cluster): Promise<Night['outcome'] | null> {
  const schedule = readSchedule(id);
  const due = schedule && findDue(schedule, Date.now());
  if (!schedule || due === null) return null;
  const result = await withGitEnvironment(schedule.env, () => launchNight(schedule, due, cluster)).catch(
    (error): Result => ({ outcome: 'failed', reason: messageOf(error) }),
  );
  noteNight(schedule, { due, at: Date.now(), ...result });
  return result.outcome;
}

type Result = Pick<Night, 'outcome' | 'reason'>;
const STARTED: Result = { outcome: 'started', reason: '' };

async function launchNight(schedule: Schedule, due: number, cluster: Cluster): Promise<Result> {
  const last = readLaunch(schedule.id);
  if (last && isLive(last) && viewOf(last).launch === last.id) {
    if (last.scheduled?.due !== due) {
      const stop = commandLine('ouroboros', 'stop', last.run);
      return { outcome: 'busy', reason: `The run was still live from an earlier launch. To end it: ${stop}` };
    }
    // A crash came between the launch and its workflow.
    await startWorkflow(last, viewOf(last), cluster);
    return STARTED;
  }
  const plan = await planNight(schedule, due);
  const reason = await whyNothingToDo(plan, schedule.base);
  if (reason) return { outcome: 'idle', reason };
  await startRunOn(cluster, plan);
  return STARTED;
}
