import { setTimeout as sleep } from 'node:timers/promises';
import { alertContextOf } from '../activities/alerts/alert-context.ts';
import { type AlertPoll, hasAlertWork, sendAlerts } from '../activities/alerts/send-alerts.ts';
import {
  keptVariables,
  readWatch,
  removeVariables,
  type Watched,
  watches,
  watchPath,
} from '../activities/store/alerts.ts';
import { hasEnvironment } from '../activities/store/environment.ts';
import { forgetJournal } from '../activities/store/journal.ts';
import { readLaunch } from '../activities/store/launch.ts';
import { ProcessLock } from '../activities/store/lock.ts';
import { messageOf } from '../core/errors.ts';
import { tryOrLog } from './host/context.ts';
import { serviceOf } from './host/run-service.ts';
import { log } from './log.ts';

const ROUND_MS = 2000;
const MIN_SLEEP_MS = 30_000;
/** After a local error, such as a full disk, which could otherwise resend one message at every round. */
const ERROR_BACKOFF_MS = 60_000;

/**
 * Sends the alerts of this home's runs. It needs only the disk, so it can still report a run whose server is down,
 * and no run or other watch ever waits for one that is sending.
 */
export function startWatcher(): void {
  const busy = new Set<string>();
  let awakeSince = Date.now();
  let lastRound = awakeSince;
  const round = (): void => {
    if (Date.now() - lastRound > MIN_SLEEP_MS) awakeSince = Date.now();
    lastRound = Date.now();
    for (const watched of watches()) {
      const key = `${watched.runId}/${watched.id}`;
      if (busy.has(key)) continue;
      busy.add(key);
      void sendDue(watched, lastRound - awakeSince)
        .catch((error) => {
          log('warn', 'A run could not be watched', { run: watched.runId, error: messageOf(error) });
          return sleep(ERROR_BACKOFF_MS, null, { ref: false });
        })
        .finally(() => busy.delete(key));
    }
  };
  setInterval(tryOrLog, ROUND_MS, round).unref();
}

/** Ended runs that have alerts still to send, and how many of those have had no failed try. */
export function unsentAlerts(): { total: number; untried: number } {
  const pending = watches().filter(({ runId }) => !hasEnvironment(runId));
  return { total: pending.length, untried: pending.filter((watched) => readWatch(watched)?.outbox.tries === 0).length };
}

/** Keeps the worker and `ouroboros watch` from sending the same message. A lock lapses with its process. */
export function withWatchLock<T>(watched: Watched, work: () => T | Promise<T>): Promise<T> {
  return new ProcessLock(watchPath(watched, 'lock')).hold(work);
}

async function sendDue(watched: Watched, awakeMs: number): Promise<void> {
  const poll = (): AlertPoll | null => {
    const variables = keptVariables(watched);
    const launch = readLaunch(watched.runId);
    const outage = launch?.id === watched.id ? serviceOf(launch).outage : undefined;
    const context = alertContextOf(watched, { served: !outage, outage, awakeMs });
    if (!context) removeVariables(watched);
    return variables && context && { watched, variables, context, digest: false };
  };
  const first = poll();
  if (!first || !hasAlertWork(first)) return;
  const delivery = await withWatchLock(watched, () => {
    const fresh = poll();
    return fresh && sendAlerts(fresh);
  });
  if (delivery && delivery.kind !== 'sent')
    log('warn', 'An alert was not delivered', { run: watched.runId, error: delivery.text });
  if (!keptVariables(watched) && !hasEnvironment(watched.runId)) forgetJournal(watched.runId);
}
