// What is kept of a schedule's nights. `status` loads this, so it must not import the cron parser.
import * as z from 'zod/mini';

export const SCHEDULE_WORKFLOW = 'scheduledLaunch';

/** A launch that is later than this is not made: nobody wants last night's run to begin at breakfast. */
export const MAX_LATE_MS: number = 2 * 3_600_000;

/** A time as the user typed it, and as five cron fields in an IANA zone. */
export const whenSchema = z.object({ text: z.string(), cron: z.string(), zone: z.string() });
export type When = z.infer<typeof whenSchema>;

/** What came of one of a schedule's times, or of `schedule run`. */
export const nightSchema = z.object({
  due: z.number(),
  at: z.number(),
  /** `idle`: there was nothing to do. `busy`: the run was still live. */
  outcome: z.enum(['started', 'idle', 'busy', 'failed', 'missed']),
  /** Why, in whole sentences. Empty when it started. */
  reason: z.string(),
});
export type Night = z.infer<typeof nightSchema>;

export const OUTCOME_WORDS: Record<Night['outcome'], string> = {
  started: 'started',
  idle: 'had nothing to do',
  busy: 'was skipped',
  failed: 'could not start',
  missed: 'was missed',
};

/** Whether the user is to be told. */
export function wentWrong({ outcome }: Night): boolean {
  return outcome !== 'started' && outcome !== 'idle';
}

/** The steps of the schedule's workflow. The host reads all but the id from its own disk. */
export interface ScheduleSteps {
  /** `null` when the host's own copy is not due. */
  startNight(id: string): Promise<Night['outcome'] | null>;
}
