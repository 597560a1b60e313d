import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { WorkflowNotFoundError } from '@temporalio/client';
import { closeLaunch, endAgent } from '../../activities/launch/close.ts';
import { noteControl } from '../../activities/launch/control.ts';
import { knownSecrets, ownEnvironment } from '../../activities/store/environment.ts';
import { isNoted } from '../../activities/store/journal.ts';
import type { Launch } from '../../activities/store/launch.ts';
import { signed } from '../../activities/store/owner-key.ts';
import { UsageError } from '../../core/errors.ts';
import type { RunView } from '../../core/journal/view.ts';
import { describeSecret } from '../../core/redact.ts';
import { CONTROL_SIGNAL, type Control } from '../../core/run/control.ts';
import { secretsIn } from '../../core/secrets/variables.ts';
import { connect } from '../../worker/cluster/connect.ts';
import { reviveHost } from '../../worker/host/ensure.ts';
import { settledHostState } from '../../worker/host/state.ts';
import { warn } from '../terminal/output.ts';
import type { FoundRun } from './find.ts';
import { howToGoOn, refuseStopped } from './guard.ts';
import { refuseLost } from './lost.ts';

export type Message =
  | { kind: Exclude<Control, { text: string }>['kind'] }
  | { kind: 'steer' | 'charter'; text: string }
  | { kind: 'undo'; n: number; text: string };

/** Long enough for a running worker to journal the message, so that the next `status` shows it. */
const NOTED_WITHIN_MS = 3000;

/** Signals a live run. Once this resolves the server has the message, whether or not a worker is up. */
export async function sendControl(run: FoundRun, message: Message, id: string = randomUUID()): Promise<void> {
  const { view, status } = await run.read();
  const { launch } = run;
  if (message.kind !== 'stop_now') refuseLost(view);
  refuseStopped(view);
  if (launch?.lease)
    throw new UsageError(
      'This OUROBOROS_HOME belongs to a pool worker. Steer its runs from another machine or OUROBOROS_HOME.',
    );
  if ('text' in message) refuseSecrets(run, message.text);
  const control = { id, ...message };
  if (!launch) {
    await run.send?.(control).catch((error) => {
      throw error instanceof WorkflowNotFoundError ? justEnded(view) : error;
    });
    if (status === 'interrupted') warn(`${view.host} does not answer. The message waits until its worker is back.`);
    return;
  }

  // From where the agent cannot be seen, only the worker can end it.
  const { hidden } = await settledHostState();
  if (message.kind === 'stop_now' && !hidden) await endAgent(launch);
  try {
    await signal(launch, 'text' in control ? signed({ run: launch.runId, launch: launch.id }, control) : control);
  } catch (error) {
    // A run can be stopped on disk alone, even if its cluster has lost it or is unreachable.
    const gone = error instanceof WorkflowNotFoundError;
    if (!hidden && (message.kind === 'stop_now' || (gone && message.kind === 'stop')))
      return void (await closeLaunch(launch, { reason: 'user' }));
    // Starting the host may have shown that its database is damaged.
    refuseLost((await run.read()).view);
    throw gone ? justEnded(view) : error;
  }
  for (let waited = 0; waited < NOTED_WITHIN_MS && !isNoted(launch, `control/${id}`); waited += 25) await sleep(25);
}

/** Steers a live run, or leaves the text for a stopped run's next launch, which needs no host. */
export async function steerRun(run: FoundRun, text: string): Promise<'sent' | 'waiting'> {
  const { launch } = run;
  if (!launch || launch.lease || !(await run.read()).view.stopped) {
    await sendControl(run, { kind: 'steer', text });
    return 'sent';
  }
  refuseSecrets(run, text);
  noteControl(launch, { id: randomUUID(), kind: 'steer', text });
  return 'waiting';
}

/** A message stays in the workflow's history, which everyone on the cluster can read. */
export function refuseSecrets({ launch }: FoundRun, text: string): void {
  const secret = describeSecret(text, launch ? knownSecrets(launch.runId) : secretsIn(ownEnvironment()));
  if (secret)
    throw new UsageError(`Nothing was sent. The text would stay in the run's history, and it holds ${secret}`);
}

function justEnded(view: RunView): UsageError {
  return new UsageError(`The run "${view.run}" has just ended. ${howToGoOn(view)}`);
}

async function signal(launch: Launch, message: Control): Promise<void> {
  const client = await connect(await reviveHost(warn));
  try {
    await client.workflow.getHandle(launch.workflowId).signal(CONTROL_SIGNAL, message);
  } finally {
    await client.connection.close();
  }
}
