import { COMMAND_HARNESS } from '../../core/chain.ts';
import type { ChainEntry } from '../../core/chain-schema.ts';
import type { CheckResult } from '../../core/loop/check-state.ts';
import { outgrewMemory } from '../../core/outcome.ts';
import { endOf } from '../../core/redact.ts';
import { oneLine, printable } from '../../core/text.ts';
import { watchTurn } from '../process/start-turn.ts';
import { stopTurn } from '../process/stop-turn.ts';
import { outputTail, readTurn } from '../process/turn-folder.ts';
import { digest } from '../store/digest.ts';
import { knownSecrets } from '../store/environment.ts';
import { note } from '../store/journal.ts';
import { turnFolder } from '../store/launch.ts';
import { closeSandbox } from './sandbox/turn.ts';
import type { TurnEntry, Workspace } from './workspace.ts';

export interface ShellCommand {
  /** Its folder, below the run's `turns/`. A repeat with the same id finds the first one's result. */
  id: string;
  iteration: number;
  run: string;
  timeout: number | null;
  /** With `write`, what it changes is kept. */
  access?: 'check' | 'write';
}

export interface CommandResult {
  status: CheckResult['status'];
  stdout: string;
  /** The end of both streams. */
  output: string;
  ms: number;
  /** The folder of the try that ran to its end, if one did. */
  turn?: string;
  exitCode?: number | null;
}

const OUTPUT_KEPT = 4000;
const MAX_TRIES = 4;

/** Runs a user command under a supervisor, like a turn. One interrupted by a reboot is rerun. */
export async function runCommand(
  workspace: Workspace,
  { id, iteration, run, timeout, access = 'check' }: ShellCommand,
  signal: AbortSignal,
  enter = (turn: TurnEntry): Promise<unknown> => workspace.enter(turn, signal),
): Promise<CommandResult> {
  const { launch } = workspace;
  for (let attempt = 1; attempt <= MAX_TRIES; attempt++) {
    const turn: TurnEntry = { id: `${id}/${attempt}`, iteration, access };
    const folder = turnFolder(launch, turn.id);
    if (readTurn(folder).kind === 'absent') {
      await enter(turn);
      const request = { entry: shellEntry(run), access: 'write' as const, prompt: '', asGoal: false, resume: null };
      await workspace.start(turn, {
        role: 'check',
        request,
        timeoutMs: timeout,
        idleTimeoutMs: null,
        keepBackground: false,
      });
    }
    await watchTurn(folder, signal);
    const { state, endedAt } = await stopTurn(folder);
    await closeSandbox(launch, folder);
    if (state.kind !== 'finished' || state.result.cutShort) continue;
    const { outcome, startedAt, asleepMs, exitCode } = state.result;
    const printed = endOf(printable(outputTail(folder, 2 * OUTPUT_KEPT)), OUTPUT_KEPT, knownSecrets(launch.runId));
    const why = outgrewMemory(outcome) ?? '';
    if (why) {
      const text = `The command \`${oneLine(run, 100)}\` did not finish. ${why}`;
      // One notice for each iteration, however often the command is run in it.
      note(
        launch,
        { type: 'notice', kind: 'memory', n: iteration, text, restore: null },
        `${iteration}/memory/${digest(run, 8)}`,
      );
    }
    return {
      status: outcome.kind === 'ok' ? 'passed' : outcome.kind === 'timeout' ? 'timeout' : 'failed',
      stdout: printable(outcome.text),
      output: `${printed.trim()}\n${why}`.trim(),
      ms: endedAt - startedAt - asleepMs,
      turn: turn.id,
      exitCode,
    };
  }
  return { status: 'timeout', stdout: '', output: 'It was cut off each time.', ms: 0 };
}

/** A shell command line, as something that a supervisor can run. */
export function shellEntry(line: string): ChainEntry {
  return { harness: COMMAND_HARNESS, model: null, effort: null, args: [], env: {}, command: ['/bin/sh', '-c', line] };
}
