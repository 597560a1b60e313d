import { agentLabel } from '../../../core/chain.ts';
import { undoOf } from '../../../core/journal/facts/undos.ts';
import type { IterationView, RunView } from '../../../core/journal/view.ts';
import type { Detail } from '../data.ts';
import { ROW_REASON_CHARS, reasonOf } from './history.ts';

/** An expanded row's data. Sessions and accounts are omitted, since the page may be shared. */
export function detailOf(view: RunView, iteration: IterationView): Detail {
  const { n, critic, ruled, turns, checks, work, record } = iteration;
  const reason = reasonOf(iteration);
  return {
    ...(reason.length > ROW_REASON_CHARS && { reason }),
    critic: critic && {
      by: critic.by,
      reason: critic.reason,
      reply: critic.reply,
      question: critic.question,
      decision: critic.decision,
    },
    findings: ruled?.reasons ?? [],
    restore: undoOf(view, n)?.restore ?? ruled?.restore ?? null,
    turns: turns.map(({ role, agent, end }) => ({
      role,
      agent: agentLabel(agent),
      ms: end?.ms ?? 0,
      tokens: end?.outputTokens ?? 0,
      ending: end?.ending ?? 'running',
      detail: end?.detail ?? '',
    })),
    checks: checks.map(({ name, status, output, control, flaky }) => ({ name, status, output, control, flaky })),
    work: work?.fileCount ? { commit: work.commit, files: work.files } : null,
    recordTitle: record?.title ?? '',
  };
}
