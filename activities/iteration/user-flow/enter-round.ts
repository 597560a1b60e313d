import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { FlowFailure, RunnerInput, RunnerOutput } from '../../../core/flows/user/protocol.ts';
import { iterationOf } from '../../../core/journal/select.ts';
import type { StepInput, StepOutputs } from '../../../core/steps.ts';
import { oneLine } from '../../../core/text.ts';
import { describeFailure, runnerOutputOf, runnerTurn } from '../../process/flow/run-flow.ts';
import { watchTurn } from '../../process/start-turn.ts';
import { stopTurn } from '../../process/stop-turn.ts';
import { redactFor } from '../../store/environment.ts';
import { listFolder } from '../../store/files.ts';
import { note, viewOf } from '../../store/journal.ts';
import { type Launch, turnFolder } from '../../store/launch.ts';
import { readCopy, saveNextCall, saveState, stateFor } from '../../store/user-flow.ts';
import { closeSandbox } from '../../workspace/sandbox/turn.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { applyUndos } from '../undo.ts';
import { progressOf, resultsOf } from './calls.ts';
import { endUserRound, wasFruitless } from './end-round.ts';

/** Runs a round's code as far as its next call or its end, and says which it was. */
export async function enterRound(
  launch: Launch,
  { iteration: n }: StepInput<'enterRound'>,
  signal: AbortSignal,
): Promise<StepOutputs['enterRound']> {
  if (!iterationOf(viewOf(launch), n) && progressOf(launch).returned?.n !== n) {
    await applyUndos(launch);
    note(launch, { type: 'iteration_started', n }, `${n}/started`);
  }
  for (let hasRun = false; ; hasRun = true) {
    const { calls, stuck, returned } = progressOf(launch);
    const last = calls.at(-1);
    if (last && !last.result) return { next: last.kind };
    if (stuck && hasRun) return { next: 'stuck' };
    if (returned) {
      await endUserRound(launch, n);
      return { next: returned.done ? 'done' : 'round', fruitless: wasFruitless(launch, n) };
    }
    await advance(launch, n, signal);
  }
}

/** Runs the flow's code once, and journals where it got to. */
async function advance(launch: Launch, n: number, signal: AbortSignal): Promise<void> {
  const { copy, restarts, calls, stuck } = progressOf(launch);
  const { source, settings } = readCopy(launch, copy);
  const agents = launch.chains.actor.flatMap(({ alias }) => alias ?? []);
  const round = { n, task: launch.goal ?? '', settings, state: stateFor(launch, n), agents, calls: resultsOf(launch) };
  const output = await runCode(launch, n, { source, round }, signal);
  // The user has restarted the round meanwhile.
  if (progressOf(launch).restarts !== restarts) return;

  if (output.kind === 'call') {
    const { call, digest: id } = output;
    saveNextCall(launch, call);
    // Redacted before it is cut, so that no part of a secret is left.
    const summary = call.kind === 'sh' ? oneLine(redactFor(launch.runId, call.command), 100) : '';
    note(launch, { type: 'flow_call', n, kind: call.kind, id, summary }, `${n}/flow/${restarts}/${calls.length}`);
  } else if (output.kind === 'returned') {
    saveState(launch, n, output.state);
    note(launch, { type: 'flow_returned', n, done: output.done });
  } else {
    const failure: FlowFailure =
      output.kind === 'failed' ? output : { kind: 'failed', problem: 'the round was not run.' };
    const problem = describeFailure(
      { ...failure, problem: redactFor(launch.runId, failure.problem) },
      source,
      launch.dir,
    );
    if (!stuck) note(launch, { type: 'flow_stuck', n, problem, agentFailed: failure.agentFailed });
  }
}

/** A flow's code has no effects, so after a crash it is run again and not attached to. */
async function runCode(launch: Launch, n: number, input: RunnerInput, signal: AbortSignal): Promise<RunnerOutput> {
  const entries = `${launch.id}/flow`;
  for (const name of listFolder(turnFolder(launch, entries))) await discard(launch, join(entries, name));
  const id = join(entries, randomBytes(4).toString('hex'));
  try {
    await new Workspace(launch).start({ id, iteration: n, access: 'check' }, { role: 'check', ...runnerTurn(input) });
    const state = await watchTurn(turnFolder(launch, id), signal);
    if (state.kind === 'lost' || state.result.cutShort) throw new Error("The flow's process was killed.");
    return runnerOutputOf(state.result);
  } finally {
    await discard(launch, id);
  }
}

/** Each entry's folder holds all the results so far, so keeping them would take space by the square. */
async function discard(launch: Launch, id: string): Promise<void> {
  const folder = turnFolder(launch, id);
  await stopTurn(folder);
  await closeSandbox(launch, folder);
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}
