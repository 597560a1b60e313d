import { condition } from '@temporalio/workflow';
import { type OpeningRun, reasonToStop, Stopping } from './run.ts';

/**
 * A durable timer that a refresh, steering or new settings interrupts. With `until` null only those end it.
 * A stop or the deadline ends it by throwing `Stopping`.
 */
export async function interruptibleSleep(
  run: OpeningRun,
  until: number | null,
  summary: string,
  hasNews?: () => boolean,
): Promise<void> {
  const { news } = run;
  const end = Math.min(until ?? Infinity, run.policy?.stops.deadline?.at ?? Infinity);
  // The clock is read too, because the server's timers can be late after the machine has slept.
  const woken = (): boolean => (hasNews?.() ?? run.news !== news) || reasonToStop(run) !== null || Date.now() >= end;
  if (end === Infinity) await condition(woken);
  else if (!woken()) await condition(woken, end - Date.now(), { summary });
  if (reasonToStop(run)) throw new Stopping();
}
