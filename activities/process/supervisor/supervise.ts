import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Outcome } from '../../../core/outcome.ts';
import { writeJson } from '../../store/files.ts';
import { findMembers, killAll } from '../process-tree.ts';
import { sandboxTurn } from '../sandbox/sandboxed-turn.ts';
import type { Program } from '../turn.ts';
import { FILES, readOwner, type StoredResult, writeResult } from '../turn-folder.ts';
import { type Ending, outcomeOf, supervisorFailure } from './ending.ts';
import { monitorAgent, type Turn } from './monitor-agent.ts';
import { enclosingTurns, spawnAgent } from './spawn-agent.ts';

const RETRY_MS = 500;

/** How far the turn got. With no agent started there is only the ending. */
interface AgentRun {
  ending: Ending;
  reduced?: Outcome;
  exitCode?: number | null;
  keptBackground?: boolean;
}

/** Runs a turn that this process owns to its result. Whatever goes wrong, the agent is not left running. */
export async function supervise(turn: Turn, programFor: (harness: string) => Program): Promise<void> {
  const run = await runAgent(turn, programFor).catch(async (error: unknown): Promise<AgentRun> => {
    await killAll(() => findMembers(turn.tree));
    return { ending: supervisorFailure(error) };
  });
  const { ending, reduced, exitCode = null, keptBackground = false } = run;
  const outcome = outcomeOf(ending, reduced);
  // With no result the turn reads as lost, and is resumed after the reboot.
  const diedOfShutdown = turn.interruption.shuttingDown() && outcome.kind !== 'ok';
  if (ending.kind === 'abandoned' || diedOfShutdown) return;

  const times = { startedAt: turn.startedAt, endedAt: Date.now(), asleepMs: turn.clock().asleepMs };
  const result = { outcome, exitCode, ...times, cutShort: ending.kind === 'cutShort' };
  await saveResult(turn, { result, keptBackground });
}

async function runAgent(turn: Turn, programFor: (harness: string) => Program): Promise<AgentRun> {
  const { folder, spec } = turn;
  const { prompt, ...request } = spec.request;
  writeFileSync(join(folder, FILES.prompt), prompt, { mode: 0o600 });
  writeJson(join(folder, FILES.request), { version: 1, ...request });

  const program = programFor(request.entry.harness);
  const { sandbox } = spec;
  // An adapter may ask its CLI something, which happens outside the sandbox.
  const env = { ...spec.env, ...sandbox?.outside };
  const site = { cwd: spec.cwd, env, scratch: folder, settings: spec.settings, sandboxHome: sandbox?.harnessHome };
  const invocation = await Promise.race([turn.interruption.ending, program.invoke(spec.request, site)]);
  if ('kind' in invocation) return { ending: invocation };
  const plain = { invocation, reducer: program.reducer(spec.request, site) };
  const markers = [...enclosingTurns(), turn.tree.marker];
  const { reducer, ...ready } = sandbox ? await sandboxTurn(plain, sandbox, { program, spec, site, markers }) : plain;
  const agent = await spawnAgent(ready.invocation, site, turn.tree.marker);
  if ('kind' in agent) return { ending: { kind: 'failed', failure: agent } };

  const { ending, exit, keptBackground } = await monitorAgent(turn, agent, reducer);
  return { ending, reduced: reducer.finish(exit), exitCode: exit.code, keptBackground };
}

/** On a full disk the result waits here, and the turn reads as running, until there is room. */
async function saveResult({ folder, interruption }: Turn, stored: StoredResult): Promise<void> {
  while (readOwner(folder)) {
    try {
      return writeResult(folder, stored);
    } catch {
      if (interruption.shuttingDown()) return;
      await sleep(RETRY_MS);
    }
  }
}
