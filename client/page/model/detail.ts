import { agentLabel } from '../../../core/chain.ts';
import type { IterationView } from '../../../core/journal/view.ts';
import type { Detail } from '../data.ts';

/** An expanded row's data. Sessions and accounts are omitted, since the page may be shared. */
export function detailOf({ critic, ruled, turns, checks, work }: IterationView): Detail {
  return {
    critic: critic && {
      by: critic.by,
      reason: critic.reason,
      reply: critic.reply,
      question: critic.question,
      decision: critic.decision,
    },
    findings: ruled?.reasons ?? [],
    restore: ruled?.restore ?? null,
    turns: turns.map(({ role, agent, end }) => ({
      role,
      agent: agentLabel(agent),
      ms: end?.ms ?? 0,
      tokens: end?.outputTokens ?? 0,
      ending: end?.ending ?? 'running',
      detail: end?.detail ?? '',
    })),
    checks: checks.map(({ name, status, output, control, flaky }) => ({ name, status, output, control, flaky })),
    work: work?.fileCount
      ? { commit: work.commit, fileCount: work.fileCount, insertions: work.insertions, deletions: work.deletions }
      : null,
  };
}
