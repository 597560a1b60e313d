import { ApplicationFailure, Context } from '@temporalio/activity';
import { messageOf } from '../../core/errors.ts';
import { StepFailure } from '../../core/run/failure.ts';
import { callerSchema } from '../../core/run/state.ts';
import { heartbeatTimeoutOf, type StepInput, type StepName, type StepOutputs, stepInputs } from '../../core/steps.ts';
import { oneLine } from '../../core/text.ts';
import { redactFor } from '../store/environment.ts';
import { throwIfHalted } from '../store/halt.ts';
import { note, noteRecovery, readView } from '../store/journal.ts';
import { bindExecution, type Launch, readLaunch } from '../store/launch.ts';
import { exclusively } from '../workspace/locks.ts';

/** A step, as a plain function. On `signal` it stops watching; it never ends an agent because of it. */
export type Step<Name extends StepName> = (
  launch: Launch,
  input: StepInput<Name>,
  signal: AbortSignal,
) => StepOutputs[Name] | Promise<StepOutputs[Name]>;

export type Activity = (ref: unknown, input: unknown) => Promise<unknown>;

const HEARTBEATS_PER_TIMEOUT = 10;

/** A step that touches the checkout, so it runs alone. */
export function exclusive<Name extends StepName>(name: Name, step: Step<Name>): Activity {
  return concurrent(name, (launch, input, signal) =>
    exclusively(launch.runId, () => {
      signal.throwIfAborted();
      throwIfHalted(launch);
      // The step before this one may have moved the run.
      return step(Object.assign(launch, readLaunch(launch.runId)), input, signal);
    }),
  );
}

/** A step that may run while another is at work. */
export function concurrent<Name extends StepName>(name: Name, step: Step<Name>): Activity {
  return async (ref, payload) => {
    const context = Context.current();
    const launch = boundLaunch(ref, context.info.workflowExecution?.workflowId, name);
    const input = stepInputs[name].safeParse(payload);
    if (!input.success) throw ApplicationFailure.nonRetryable(`The input of ${name} is malformed.`, 'Refused');
    const every = heartbeatTimeoutOf(name) / HEARTBEATS_PER_TIMEOUT;
    const heartbeat = setInterval(() => context.heartbeat(heartbeatDetails(launch)), every);
    try {
      const output = await step(launch, input.data as StepInput<Name>, context.cancellationSignal);
      if (name !== 'closeLaunch') noteRecovery(launch, name);
      return output;
    } catch (error) {
      context.cancellationSignal.throwIfAborted();
      throw error instanceof StepFailure ? failure(error) : fault(launch, name, error);
    } finally {
      clearInterval(heartbeat);
    }
  };
}

/** The worker serves only a launch that was made on its own disk, and only for the workflow that was started with it. */
function boundLaunch(ref: unknown, workflowId: string | undefined, step: StepName): Launch {
  const { data } = callerSchema.safeParse(ref);
  const launch = data ? readLaunch(data.run) : null;
  const view = launch && readView(launch.runId);
  const bound = launch?.id === data?.launch && launch?.workflowId === workflowId && view?.launch === data?.launch;
  const live = !view?.stopped || step === 'closeLaunch';
  if (data && launch && bound && live && bindExecution(launch, data.execution)) return launch;
  throw ApplicationFailure.nonRetryable('This host has no live launch for this workflow.', 'Refused');
}

function heartbeatDetails({ runId }: Launch): object {
  try {
    const turn = readView(runId)?.turn;
    return turn ? { iteration: turn.n, role: turn.role, harness: turn.agent.harness, model: turn.agent.model } : {};
  } catch {
    return {};
  }
}

function failure({ type, message, report }: StepFailure): ApplicationFailure {
  const retry = type === 'Fallback' ? { nextRetryDelay: 1 } : { nonRetryable: true };
  return ApplicationFailure.create({ type, message, details: report ? [report] : [], ...retry });
}

function fault(launch: Launch, step: StepName, error: unknown): ApplicationFailure {
  let message = 'The step failed, and the fault could not be written to the journal.';
  try {
    const stack = redactFor(launch.runId, (error instanceof Error && error.stack) || String(error));
    Context.current().log.error(`${step} failed`, { run: launch.runId, error: stack });
    message = oneLine(redactFor(launch.runId, messageOf(error)), 500);
    note(launch, { type: 'fault', step, message });
  } catch {
    // The disk is full. The workflow's history has the message.
  }
  return ApplicationFailure.nonRetryable(message, 'Fault');
}
