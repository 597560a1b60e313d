import type { IncomingMessage } from 'node:http';
import getStream, { MaxBufferError } from 'get-stream';
import * as z from 'zod/mini';
import { readLaunch } from '../../activities/store/launch.ts';
import { UsageError } from '../../core/errors.ts';
import { decisionsOf } from '../../core/journal/facts/decisions.ts';
import { oneLine } from '../../core/text.ts';
import { pauseRun, refreshRun, resumeRun } from '../commands/pause.ts';
import { sendSteering } from '../commands/steer.ts';
import { stopRun } from '../commands/stop.ts';
import { undoAndTell } from '../commands/undo.ts';
import { type FoundRun, localRun } from '../runs/find.ts';
import type { Action } from './data.ts';
import { overruling } from './model/lists.ts';

const MAX_BODY_CHARS = 100_000;

const actionSchema: z.ZodMiniType<Action> = z.union([
  z.object({ kind: z.enum(['pause', 'resume', 'refresh', 'stop', 'stop_now']) }),
  z.object({ kind: z.literal('steer'), text: z.string() }),
  z.object({ kind: z.enum(['overrule', 'undo']), n: z.int().check(z.positive()), text: z.string() }),
]);

export async function readAction(request: IncomingMessage): Promise<Action> {
  try {
    return actionSchema.parse(JSON.parse(await getStream(request, { maxBuffer: MAX_BODY_CHARS })));
  } catch (error) {
    throw new UsageError(
      error instanceof MaxBufferError
        ? 'The text is too long. Nothing was sent.'
        : 'That is not an action of the page.',
    );
  }
}

/** Does what the command of that name does, and returns what it would print. */
export async function runAction(found: FoundRun, action: Action): Promise<string> {
  // The run may have been launched again since the page was opened.
  const launch = found.launch && readLaunch(found.launch.runId);
  const run = launch ? localRun(launch) : found;
  const { view } = await run.read();
  switch (action.kind) {
    case 'pause':
      return pauseRun(run, view.run);
    case 'resume':
      return resumeRun(run);
    case 'refresh':
      return refreshRun(run);
    case 'stop':
    case 'stop_now':
      return stopRun(run, view.run, { now: action.kind === 'stop_now' });
    case 'steer':
      return sendSteering(run, action.text.trim());
    case 'undo':
      return (await undoAndTell(run, action.n, action.text.trim())).join('\n');
    case 'overrule': {
      const decision = decisionsOf(view).find(({ n }) => n === action.n);
      if (!decision) throw new UsageError(`The critic decided nothing in iteration ${action.n}.`);
      if (action.text.trim() === '') throw new UsageError('Say what should be done instead.');
      // An agent wrote these words, and must not seem to speak for the owner.
      const quoted = JSON.stringify(oneLine(decision.question || decision.answer, 400));
      const about = decision.question ? `the actor had asked ${quoted}` : `it had said ${quoted}`;
      return sendSteering(run, `${overruling(action.n)} (${about}). My decision: ${action.text.trim()}`);
    }
  }
}
