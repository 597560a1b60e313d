// The Temporal Schedule of a schedule on this host's disk. It holds the times and an id, and nothing of the launch.
import {
  type CalendarSpec,
  type Client,
  DAYS_OF_WEEK,
  MONTHS,
  ScheduleAlreadyRunning,
  type ScheduleHandle,
  ScheduleNotFoundError,
  type ScheduleOptions,
} from '@temporalio/client';
import { hostQueue, machineId } from '../../activities/store/machine-id.ts';
import type { Schedule } from '../../activities/store/schedule.ts';
import { MAX_LATE_MS, SCHEDULE_WORKFLOW, type When } from '../../core/schedule/night.ts';
import { calendarOf } from '../../core/schedule/when.ts';

const TIMEOUT_MS = 20_000;

/** Creates it, or gives the one that exists these times. */
export async function putTemporalSchedule(client: Client, { id, run, when }: Schedule): Promise<void> {
  const options = {
    spec: { calendars: calendarsOf(when), timezone: when.zone },
    action: {
      type: 'startWorkflow',
      workflowType: SCHEDULE_WORKFLOW,
      taskQueue: hostQueue(),
      args: [id],
      workflowExecutionTimeout: 2 * MAX_LATE_MS,
      staticSummary: `schedule: ${run}`,
    },
    policies: { catchupWindow: MAX_LATE_MS, overlap: 'SKIP' },
  } satisfies Omit<ScheduleOptions, 'scheduleId'>;
  try {
    await client.schedule.create({ scheduleId: scheduleIdOf(id), ...options });
  } catch (error) {
    if (!(error instanceof ScheduleAlreadyRunning)) throw error;
    await handleOf(client, id).update(() => ({ ...options, state: { paused: false } }));
  }
}

/** Starts its workflow now. One that the cluster has lost is made again. */
export async function triggerTemporalSchedule(client: Client, schedule: Schedule): Promise<void> {
  const trigger = (): Promise<void> => handleOf(client, schedule.id).trigger('ALLOW_ALL');
  await trigger().catch(async (error) => {
    ignoreNotFound(error);
    await putTemporalSchedule(client, schedule);
    await trigger();
  });
}

/** A Schedule can be paused in Temporal's UI. */
export function triggerUnlessPaused(client: Client, schedule: Schedule): Promise<void> {
  return client.withDeadline(Date.now() + TIMEOUT_MS, async () => {
    const description = await handleOf(client, schedule.id).describe().catch(ignoreNotFound);
    if (!description?.state.paused) await triggerTemporalSchedule(client, schedule);
  });
}

export async function deleteTemporalSchedule(client: Client, id: string): Promise<void> {
  await handleOf(client, id).delete().catch(ignoreNotFound);
}

function calendarsOf(when: When): CalendarSpec[] {
  const { minutes, hours, months, days } = calendarOf(when);
  return days.map(({ ofMonth, ofWeek }) => ({
    minute: minutes,
    hour: hours,
    month: MONTHS.filter((_, at) => months.includes(at + 1)),
    dayOfMonth: ofMonth ?? '*',
    dayOfWeek: ofWeek ? DAYS_OF_WEEK.filter((_, at) => ofWeek.includes(at)) : '*',
  }));
}

function handleOf(client: Client, id: string): ScheduleHandle {
  return client.schedule.getHandle(scheduleIdOf(id));
}

/** With the machine in it, a forged id cannot name another host's schedule. */
function scheduleIdOf(id: string): string {
  return `schedule-ouroboros-${machineId()}-${id}`;
}

function ignoreNotFound(error: unknown): undefined {
  if (!(error instanceof ScheduleNotFoundError)) throw error;
}
