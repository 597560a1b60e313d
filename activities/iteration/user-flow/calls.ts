// The steps that perform a flow's `ask` and `sh`. Each leaves its result in a turn's folder, which the journal names.

import type { CallResult, FlowCall, RoundInput } from '../../../core/flows/user/protocol.ts';
import { currentIteration } from '../../../core/journal/select.ts';
import type { RunView } from '../../../core/journal/view.ts';
import { outgrewMemory } from '../../../core/outcome.ts';
import type { TurnReport } from '../../../core/run/call.ts';
import { StepFailure } from '../../../core/run/failure.ts';
import type { StepInput } from '../../../core/steps.ts';
import { clipMiddle, printable } from '../../../core/text.ts';
import { type TurnPlan, triesOf } from '../../agents/call.ts';
import { takeTurn } from '../../agents/take-turn.ts';
import { readTurn } from '../../process/turn-folder.ts';
import { actorJobs, readerJobs } from '../../roles/jobs.ts';
import { paragraphs } from '../../roles/prompt.ts';
import { actorSandbox, readerSandbox } from '../../roles/sandbox-text.ts';
import { undoSection } from '../../roles/undone-work.ts';
import { note, verbatimViewOf, viewOf } from '../../store/journal.ts';
import { type Launch, turnFolder } from '../../store/launch.ts';
import { readNextCall } from '../../store/user-flow.ts';
import { runCommand } from '../../workspace/run-command.ts';
import { Workspace } from '../../workspace/workspace.ts';

type Progress = NonNullable<RunView['userFlow']>;

const OUTPUT_CHARACTERS = 100_000;
/** As `timeout` and a shell report them. */
const TIMED_OUT = 124;
const KILLED = 137;

export function progressOf(launch: Launch): Progress {
  const { userFlow } = viewOf(launch);
  if (!userFlow) throw new StepFailure('Refused', "This launch does not run a user's flow.");
  return userFlow;
}

/** A read-only turn runs as a critic's does, and any other as an actor's. */
export async function flowAsk(launch: Launch, call: StepInput<'flowAsk'>, signal: AbortSignal): Promise<TurnReport> {
  const n = call.iteration;
  const { prompt, agent = launch.chains.actor[0]?.alias, session, readOnly } = nextCall(launch, n, 'ask');
  const plan: TurnPlan = {
    role: readOnly ? 'critic' : 'actor',
    call,
    chain: launch.chains.actor.filter(({ alias }) => alias === agent),
    needsAgent: true,
    ...(session !== undefined && { sessionSpan: Infinity, sessionName: `${agent ?? ''}/${session}` }),
    prompt: () =>
      paragraphs(
        prompt,
        readOnly ? readerSandbox(launch.config) : actorSandbox(launch.config, viewOf(launch), n),
        (readOnly ? readerJobs : actorJobs)(launch, verbatimViewOf(launch), n),
        undoSection(verbatimViewOf(launch), n - 1),
      ),
  };
  const report = await takeTurn(launch, plan, signal);
  noteResult(launch, n, triesOf(launch, plan).at(-1)?.id ?? '', report.ending === 'ok' ? 0 : 1);
  return report;
}

/** What a command changes is the round's work, as what an agent changes is. */
export async function flowShell(
  launch: Launch,
  { iteration: n, call }: StepInput<'flowShell'>,
  signal: AbortSignal,
): Promise<null> {
  const { command, timeoutMs = launch.config.roles.actor.timeout } = nextCall(launch, n, 'sh');
  const workspace = new Workspace(launch);
  // A turn's result, which alone outlasts a power cut, holds only stdout.
  const run = `exec 2>&1\n${command}`;
  const shell = { id: `${launch.id}/${n}-sh-${call}`, iteration: n, run, timeout: timeoutMs, access: 'write' as const };
  const { status, turn, exitCode } = await runCommand(workspace, shell, signal);
  await workspace.leave();
  noteResult(launch, n, turn ?? '', status === 'timeout' ? TIMED_OUT : (exitCode ?? KILLED));
  return null;
}

/** The results of the round's calls so far, as the flow gets them. */
export function resultsOf(launch: Launch): RoundInput['calls'] {
  return progressOf(launch).calls.flatMap(({ kind, digest, result }) =>
    result ? { digest, result: readResult(launch, kind, result.id, result.code) } : [],
  );
}

function readResult(launch: Launch, kind: FlowCall['kind'], id: string, code: number): CallResult {
  const state = readTurn(turnFolder(launch, id));
  const outcome = state.kind === 'finished' ? state.result.outcome : null;
  const text = outcome?.text ?? '';
  if (kind === 'ask') return { text, ok: code === 0 };
  const output = [clipMiddle(printable(text), OUTPUT_CHARACTERS), outcome && outgrewMemory(outcome)];
  return { code, output: output.filter(Boolean).join('\n') };
}

function nextCall<Kind extends FlowCall['kind']>(
  launch: Launch,
  n: number,
  kind: Kind,
): Extract<FlowCall, { kind: Kind }> {
  const call = readNextCall(launch);
  if (call?.kind === kind && currentIteration(viewOf(launch))?.n === n)
    return call as Extract<FlowCall, { kind: Kind }>;
  throw new Error(`The flow's next call is not on this disk. Stop the loop, and start it again.`);
}

function noteResult(launch: Launch, n: number, id: string, code: number): void {
  if (!progressOf(launch).calls.at(-1)?.result) note(launch, { type: 'flow_result', n, id, code });
}
