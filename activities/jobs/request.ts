// What an actor's turn may ask of the host. A request names a command and its timeout, and nothing of the sandbox or the
// environment: the host takes those from the turn.

import { randomBytes } from 'node:crypto';
import { unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { hasCode } from '../../core/errors.ts';
import { JOB_NAME, MAX_JOB_TIMEOUT_MS } from '../../core/job.ts';
import { readJson, writeJson } from '../store/files.ts';
import { requestPaths } from '../store/job-paths.ts';

const name = z.string().check(z.regex(JOB_NAME));

export const MAX_COMMAND_CHARS = 20_000;
export const REQUEST_FILE = /^[\da-f]{16}$/;

const startSchema = z.object({
  action: z.literal('start'),
  name,
  command: z.array(z.string()).check(
    z.minLength(1),
    z.refine((words) => words.join(' ').length <= MAX_COMMAND_CHARS && !words.join('').includes('\0')),
  ),
  cwd: z.string().check(z.regex(/^\/[^\0]*$/)),
  wait: z.boolean(),
  timeoutMs: z.number().check(z.positive(), z.maximum(MAX_JOB_TIMEOUT_MS)),
});
export type StartRequest = z.infer<typeof startSchema>;

export const requestSchema = z.union([startSchema, z.object({ action: z.enum(['stop', 'wait']), name })]);
export type JobRequest = z.infer<typeof requestSchema>;

/** What the command prints, and how it exits. */
const answerSchema = z.object({ exitCode: z.number(), text: z.string() });
export type JobAnswer = z.infer<typeof answerSchema>;

/** A host that has crashed is back well within this. Both are below the two minutes that some agents give a command. */
const TAKEN_WITHIN_MS = 60_000;
const ANSWERED_WITHIN_MS = 100_000;
const POLL_MS = 50;

/** Leaves a request in the turn's folder, and waits for the host's answer. */
export async function askHost(folder: string, request: JobRequest): Promise<JobAnswer> {
  const { pending, answers } = requestPaths(folder);
  const id = randomBytes(8).toString('hex');
  writeJson(join(pending, id), request);
  // Counted in polls, so that time asleep does not count.
  for (let waited = 0; waited < ANSWERED_WITHIN_MS; waited += POLL_MS) {
    const answer = readJson(join(answers, id));
    if (answer) return answerSchema.parse(answer);
    if (waited === TAKEN_WITHIN_MS && withdraw(join(pending, id)))
      return { exitCode: 1, text: "The run's host did not answer, and nothing was done. Try again." };
    await sleep(POLL_MS);
  }
  const text = `The host has the request and is still at it. Change no file until "ouroboros job logs ${request.name}" shows that the copy is done.`;
  return { exitCode: 0, text };
}

/** `false` if the host has taken it. */
function withdraw(file: string): boolean {
  try {
    unlinkSync(file);
    return true;
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return false;
    throw error;
  }
}
