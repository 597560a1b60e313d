import { setTimeout as sleep } from 'node:timers/promises';
import { sendScheduleAlert } from '../../activities/alerts/schedule-alerts.ts';
import { findDue } from '../../activities/launch/scheduled/nights.ts';
import {
  isScheduleLocked,
  readSchedule,
  readScheduleState,
  type Schedule,
  scheduleIds,
  withScheduleLock,
} from '../../activities/store/schedule.ts';
import { nextMessage } from '../../core/alerts/outbox.ts';
import { messageOf } from '../../core/errors.ts';
import { tryOrLog } from '../host/context.ts';
import { log } from '../log.ts';

const ROUND_MS = 2000;
/** Temporal starts a Schedule's workflow up to a few seconds late. */
const GRACE_MS = 15_000;
const RETRY_MS = 30_000;

export interface ScheduleWatch {
  /**
   * For a night that is due and has not begun. The server's timers do not count time asleep, it leaves out a time that
   * the spring clock change skips, and a new database has no Schedules.
   */
  onLate?(schedule: Schedule): Promise<void>;
}

/** Notes missed nights and sends their alerts. It needs only the disk, so it also works while the server is down. */
export function watchSchedules(): ScheduleWatch {
  const watch: ScheduleWatch = {};
  const busy = new Set<string>();
  const calledAt = new Map<string, number>();
  const check = async (id: string): Promise<void> => {
    const late = await findLate(id);
    if (!late || !watch.onLate || Date.now() - (calledAt.get(id) ?? 0) < RETRY_MS) return;
    calledAt.set(id, Date.now());
    await watch.onLate(late);
  };
  const round = (): void => {
    for (const id of scheduleIds().filter((each) => !busy.has(each))) {
      busy.add(id);
      void check(id)
        .catch((error) => {
          log('warn', 'A schedule could not be watched', { schedule: id, error: messageOf(error) });
          return sleep(RETRY_MS, null, { ref: false });
        })
        .finally(() => busy.delete(id));
    }
  };
  setInterval(tryOrLog, ROUND_MS, round).unref();
  return watch;
}

async function findLate(id: string): Promise<Schedule | null> {
  const { next, requested, outbox } = readScheduleState(id);
  const hasWork = (requested ?? next ?? 0) < Date.now() - GRACE_MS || nextMessage(outbox, Date.now()) !== null;
  if (!hasWork || isScheduleLocked(id)) return null;
  return withScheduleLock(id, async () => {
    const schedule = readSchedule(id);
    if (!schedule) return null;
    const due = findDue(schedule, Date.now());
    const delivery = await sendScheduleAlert(schedule);
    if (delivery && delivery.kind !== 'sent')
      log('warn', 'An alert was not delivered', { schedule: id, error: delivery.text });
    return due !== null && due < Date.now() - GRACE_MS ? schedule : null;
  });
}
