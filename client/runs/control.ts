import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { WorkflowNotFoundError } from '@temporalio/client';
import { isNoted } from '../../activities/journal/write.ts';
import { closeLaunch, endAgent } from '../../activities/run/close.ts';
import type { Launch } from '../../activities/run/launch.ts';
import { signed } from '../../activities/run/owner.ts';
import { UsageError } from '../../core/errors.ts';
import { CONTROL_SIGNAL, type Control } from '../../core/run/control.ts';
import { connect } from '../../worker/cluster/connect.ts';
import { reviveHost } from '../../worker/host/ensure.ts';
import { warn } from '../terminal/output.ts';
import type { FoundRun } from './find.ts';

export type Message =
  { kind: Exclude<Control, { text: string }>['kind'] } | { kind: 'steer' | 'charter'; text: string };

/** Long enough for a worker that is up to note the message, so that the next `status` shows it. */
const NOTED_WITHIN_MS = 3000;

/** Signals a live run. Once this resolves the server has the message, whether or not a worker is up. */
export async function sendControl(run: FoundRun, message: Message, id: string = randomUUID()): Promise<void> {
  const { view } = await run.read();
  const { launch } = run;
  if (view.stopped) throw new UsageError(`The run "${view.run}" has stopped. "ouroboros run" continues it.`);
  if (!launch) throw new UsageError(`The run "${view.run}" is on another machine.`);

  if (message.kind === 'stop_now') await endAgent(launch);
  try {
    await signal(
      launch,
      'text' in message ? signed({ run: launch.runId, launch: launch.id }, { id, ...message }) : { id, ...message },
    );
  } catch (error) {
    // A run can be stopped from its disk alone, even when its cluster has lost it or is out of reach.
    const gone = error instanceof WorkflowNotFoundError;
    if (message.kind === 'stop_now' || (gone && message.kind === 'stop'))
      return void (await closeLaunch(launch, { reason: 'user' }));
    throw gone ? new UsageError(`The run "${view.run}" has just ended. "ouroboros run" continues it.`) : error;
  }
  for (let waited = 0; waited < NOTED_WITHIN_MS && !isNoted(launch, `control/${id}`); waited += 25) await sleep(25);
}

async function signal(launch: Launch, message: Control): Promise<void> {
  const client = await connect(await reviveHost(warn));
  try {
    await client.workflow.getHandle(launch.workflowId).signal(CONTROL_SIGNAL, message);
  } finally {
    await client.connection.close();
  }
}
