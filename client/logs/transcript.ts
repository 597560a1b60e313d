import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { FILES, readTurn } from '../../activities/process/turn-folder.ts';
import { redactFor } from '../../activities/store/environment.ts';
import { readText } from '../../activities/store/files.ts';
import { turnFolder } from '../../activities/store/launch.ts';
import { agentLabel, ROLES } from '../../core/chain.ts';
import { UsageError } from '../../core/errors.ts';
import { iterationOf } from '../../core/journal/select.ts';
import type { RunView, TurnView } from '../../core/journal/view.ts';
import type { FoundRun } from '../runs/find.ts';
import { say, styled } from '../terminal/output.ts';

/** Prints each attempt at turn `N[:role]`: its folder, prompt and answer, or with `raw` the harness's output. */
export async function printTranscript(run: FoundRun, wanted: string, raw: boolean): Promise<void> {
  const { view } = await run.read();
  if (!run.launch) throw new UsageError(`Transcripts stay on the run's own machine. Run this command on ${view.host}.`);
  if (view.backlog)
    throw new UsageError(
      `A backlog takes no turns of its own. Name one of its tasks: ouroboros logs ${view.run}.ID --turn 1`,
    );
  const turns = turnsOf(view, wanted);
  const { launch } = run;
  if (turns.every(({ id, end }) => end && !existsSync(turnFolder(launch, id))))
    throw new Error(
      `That turn's transcript is gone: "ouroboros clean" removed it, or it was older than the run's retention.`,
    );
  const section = (heading: string, text: string): void => {
    say(styled('cyan', `── ${heading} ──`));
    say(`${redactFor(launch.runId, text).trimEnd() || '(none)'}\n`);
  };
  for (const turn of turns) {
    const folder = turnFolder(launch, turn.id);
    const file = (name: string): string => readText(join(folder, name)) ?? '';
    if (raw) {
      say(`${file(FILES.olderOutput)}${file(FILES.output)}`.trimEnd());
      continue;
    }
    const state = readTurn(folder);
    const ending = turn.end ? [turn.end.ending, turn.end.detail].filter(Boolean).join(': ') : 'not ended';
    say(styled('bold', `#${turn.n} ${turn.role} on ${agentLabel(turn.agent)}`), ` (${ending})`);
    say(`Folder: ${folder}\n`);
    section('Prompt', file(FILES.prompt));
    if (state.kind === 'finished') section('Answer', state.result.outcome.text);
    else if (state.kind !== 'absent') section('Latest tool calls', state.progress?.tools.join('\n') ?? '');
  }
}

function turnsOf(view: RunView, wanted: string): TurnView[] {
  const [, n, role = 'actor'] = /^#?(\d+)(?::(\w+))?$/.exec(wanted) ?? [];
  if (!n || !ROLES.some((known) => known === role)) {
    throw new UsageError(
      `--turn takes an iteration and optionally one of ${ROLES.join(', ')}, such as 12 or 12:critic. Found "${wanted}".`,
    );
  }
  const turns = iterationOf(view, Number(n))?.turns.filter((turn) => turn.role === role) ?? [];
  if (turns.length > 0) return turns;
  throw new UsageError(`Run "${view.run}" has no ${role} turn in iteration ${n}. "ouroboros logs" shows its turns.`);
}
