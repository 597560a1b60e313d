import { patched } from '@temporalio/workflow';
import type { Escalation } from '../../core/loop/escalation.ts';
import type { IterationOutcome } from '../../core/loop/iteration-outcome.ts';
import type { LoopState } from '../../core/loop/loop-state.ts';
import type { Change } from '../../core/loop/ruling.ts';
import { assess, type IterationFacts, needsRecheck, type Opinion, type Ruling, rule } from '../../core/loop/ruling.ts';
import type { TurnReport } from '../../core/run/call.ts';
import type { StepOutputs } from '../../core/steps.ts';
import { callAgent } from '../agent-call.ts';
import { publishRuling } from '../run/publish.ts';
import type { Run } from '../run/run.ts';
import { runStep } from '../run/run-step.ts';
import { check, upgraded } from './evidence.ts';

/** An invalid answer is retried once, with its errors. Then the next critic of the chain is asked, and last the rules. */
const MAX_ATTEMPTS = 2;

export function act(
  run: Run,
  iteration: number,
  { findings, ...choice }: Escalation,
): Promise<StepOutputs['actorTurn'] | null> {
  return callAgent(run, { role: 'actor', iteration, ...choice }, (call, summary) =>
    runStep(run, 'actorTurn', { ...call, findings }, summary),
  );
}

/** Asks the critic, corrects it by the evidence, and keeps, holds or reverts the change. */
export async function judge(
  run: Run<LoopState>,
  iteration: number,
  known: IterationFacts,
  byRules = false,
): Promise<IterationFacts & { ruling: Ruling; outcome: IterationOutcome }> {
  const loop = run.state.memory;
  const said = await (byRules ? askRules(run, iteration) : askCritic(run, iteration, known));
  const opinion = withHoldsAllowed(said, known);
  const facts = needsRecheck(loop, known, opinion)
    ? { ...known, evidence: upgraded(run, await check(run, iteration, { forDone: true })) }
    : known;
  const ruling = rule(loop, facts, opinion, run.policy);
  const { outcome } = await runStep(run, 'enforce', { iteration, ruling }, `verdict #${iteration}: ${ruling.verdict}`);
  publishRuling(run, ruling);
  return { ...facts, ruling, outcome };
}

/** The answer stays on the host's disk. `null`: it has yet to be recorded, by the `record` step, which has a fallback. */
export async function askScribe(run: Run, iteration: number): Promise<StepOutputs['record'] | null> {
  for (let asked = 0; asked < MAX_ATTEMPTS; asked++) {
    const report = await callAgent(run, { role: 'scribe', iteration }, (call, summary) =>
      runStep(run, 'scribeTurn', call, summary),
    );
    if (!report || report.valid) return report?.recorded ?? null;
  }
  return null;
}

async function askCritic(run: Run<LoopState>, iteration: number, facts: IterationFacts): Promise<Opinion> {
  const loop = run.state.memory;
  const brief = {
    findings: assess(loop, facts, run.policy),
    counters: { noProduct: loop.noProduct, noFrontier: loop.noFrontier },
  };
  for (let asked = 0; asked < MAX_ATTEMPTS * Math.max(1, run.policy.chains.critic.length); asked++) {
    const prefer = Math.floor(asked / MAX_ATTEMPTS);
    if (prefer > 0 && !patched('next-critic')) break;
    const report = await callAgent(run, { role: 'critic', iteration, prefer }, (call, summary) =>
      runStep(run, 'criticTurn', { ...call, ...brief }, summary),
    );
    if (!report) break;
    if (report.opinion) return report.opinion;
  }
  return askRules(run, iteration);
}

function askRules(run: Run, iteration: number): Promise<Opinion> {
  return runStep(run, 'rulesCritic', { iteration }, `rules critic #${iteration}`);
}

/** After a turn that failed before it did anything, a critic or a scribe would have nothing to read. */
export function didNothing(turn: TurnReport | null, change: Change): boolean {
  return turn?.ending === 'error' && turn.outputTokens === 0 && !change.changed && patched('skip-empty-review');
}

/** In a history that 0.1.0 wrote, no critic could hold open a criterion that has a check. */
function withHoldsAllowed(opinion: Opinion, { criteria }: IterationFacts): Opinion {
  const unmet = opinion.unmet.filter((id) => !criteria.some((criterion) => criterion.id === id && criterion.checked));
  return unmet.length === opinion.unmet.length || patched('critic-holds-criteria') ? opinion : { ...opinion, unmet };
}
