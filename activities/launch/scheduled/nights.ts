// Which night of a schedule is due, and what came of each. The caller holds the schedule's lock.
import { redact } from '../../../core/redact.ts';
import { MAX_LATE_MS, type Night } from '../../../core/schedule/night.ts';
import { findMissed, nextTime } from '../../../core/schedule/times.ts';
import { secretsIn } from '../../../core/secrets/variables.ts';
import { oneLine } from '../../../core/text.ts';
import { withAlertFor } from '../../alerts/schedule-alerts.ts';
import { hasExecution, readLaunch } from '../../store/launch.ts';
import { amendScheduleState, readScheduleState, type Schedule } from '../../store/schedule.ts';

const NIGHTS_KEPT = 14;

/** Notes what can no longer be run. Gives the time or the request that is due now, by this machine's clock. */
export function findDue(schedule: Schedule, now: number): number | null {
  const { id, when } = schedule;
  for (;;) {
    const { next, requested } = readScheduleState(id);
    if (next === null) {
      amendScheduleState(id, { next: nextTime(when, now) });
      continue;
    }
    const due = requested ?? (next <= now ? next : null);
    const launch = due === null ? null : readLaunch(id);
    const missed = findMissed(when, next, now);
    // A crash came between the launch and its note.
    if (launch?.scheduled?.due === due && due !== null && hasExecution(launch))
      noteNight(schedule, { due, at: launch.startedAt, outcome: 'started', reason: '' });
    else if (requested !== null && now - requested > MAX_LATE_MS) amendScheduleState(id, { requested: null });
    else if (missed) noteNight(schedule, missed.night, missed.next);
    else return due;
  }
}

/** A launch, or the reason for none, stands for every time up to its own. */
export function noteNight(schedule: Schedule, outcome: Night, following = nextTime(schedule.when, outcome.at)): void {
  const { id, env, alertVariables } = schedule;
  const state = readScheduleState(id);
  const secrets = [env, alertVariables].flatMap((variables) => secretsIn(variables));
  const night = { ...outcome, reason: oneLine(redact(outcome.reason, secrets), 1000) };
  const wasRequested = state.requested === night.due;
  // One write, so that a crash neither loses the alert nor repeats the night.
  amendScheduleState(id, {
    next: Math.max(following, state.next ?? 0),
    requested: wasRequested ? null : state.requested,
    nights: [...state.nights, night].slice(-NIGHTS_KEPT),
    // `schedule run` tells the user itself.
    outbox: wasRequested ? state.outbox : withAlertFor(schedule, state, night),
  });
}
