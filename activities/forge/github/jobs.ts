import * as z from 'zod/mini';
import { textOrNull } from '../../../core/fields.ts';
import { oneLine, printable } from '../../../core/text.ts';
import { hasStatus } from '../problem.ts';
import type { GitHub } from './client.ts';

/** A check run or a commit status. */
export interface Job {
  name: string;
  result: 'pending' | 'passed' | 'failed';
  /** What the job says of itself. */
  summary: string;
  /** Only GitHub Actions serves logs. A job there has the id of its check run. */
  logId: number | null;
}

const checkRunSchema = z.object({
  id: z.number(),
  name: z.string(),
  status: z.string(),
  conclusion: textOrNull,
  details_url: textOrNull,
  app: z.nullish(z.object({ slug: textOrNull })),
  output: z.nullish(z.object({ title: textOrNull, summary: textOrNull, text: textOrNull })),
});

const statusSchema = z.object({
  context: z.string(),
  state: z.string(),
  description: textOrNull,
  target_url: textOrNull,
});

const FAILED = ['failure', 'timed_out', 'startup_failure', 'error'];
const PASSED = ['success', 'neutral', 'skipped'];
const MAX_NAME = 100;

/** The latest result of each job on a commit. One that was cancelled or waits for approval has none yet. */
export async function readJobs(github: GitHub, commit: string): Promise<Job[]> {
  const runs = await github.list(`commits/${commit}/check-runs`, checkRunSchema, { key: 'check_runs' });
  // The combined `state` is no use: it is "pending" for a commit that has no status at all.
  const statuses = await github.list(`commits/${commit}/status`, statusSchema, { key: 'statuses' });
  const ran = new Set(runs.flatMap(({ name, conclusion }) => (conclusion === 'cancelled' ? [] : name)));
  return [
    ...runs
      .filter(({ name, conclusion }) => conclusion !== 'cancelled' || !ran.has(name))
      .map(({ id, name, status, conclusion, details_url, app, output }) => ({
        name: oneLine(name, MAX_NAME),
        result: resultOf(status === 'completed' ? conclusion : null),
        summary: lines(output?.title, output?.summary, output?.text, details_url),
        logId: app?.slug === 'github-actions' ? id : null,
      })),
    ...statuses.map(({ context, state, description, target_url }) => ({
      name: oneLine(context, MAX_NAME),
      result: resultOf(state),
      summary: lines(description, target_url),
      logId: null,
    })),
  ];
}

/** The job's log up to its last error, without timestamps or colours. Its summary, when there is no log to be had. */
export async function readLog(github: GitHub, { logId, summary }: Job): Promise<string> {
  if (logId === null) return summary;
  const log = await github.text(`actions/jobs/${logId}/logs`).catch((error: unknown) => {
    if (hasStatus(error, 403, 404, 410)) return '';
    throw error;
  });
  // What follows the last error is the runner cleaning up.
  const lastError = log.lastIndexOf('##[error]');
  const end = lastError < 0 ? -1 : log.indexOf('\n', lastError);
  const plain = printable(end < 0 ? log : log.slice(0, end)).replace(/^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z /gm, '');
  return plain.trim() || summary;
}

function resultOf(word: string | null): Job['result'] {
  return FAILED.includes(word ?? '') ? 'failed' : PASSED.includes(word ?? '') ? 'passed' : 'pending';
}

function lines(...parts: (string | null | undefined)[]): string {
  return printable(parts.filter(Boolean).join('\n'));
}
