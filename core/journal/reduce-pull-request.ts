import type { JournalLine } from './events.ts';
import type { ViewDraft } from './view.ts';

/** These are written beside the run's work, or after it has stopped, so they are no sign of its life. */
export function isFromForge({ type }: JournalLine): boolean {
  return type === 'pull_request' || type === 'feedback';
}

export function reducePullRequest(view: ViewDraft, line: JournalLine): void {
  switch (line.type) {
    case 'pull_request':
      view.pullRequest = line.pullRequest;
      break;
    case 'feedback':
      if (!view.feedback.some(({ id }) => id === line.feedback.id)) view.feedback.push({ ...line.feedback, n: null });
      break;
    case 'feedback_given':
      for (const item of view.feedback) if (line.ids.includes(item.id)) item.n = line.n;
      break;
    case 'done_settled': {
      view.doneSettled = line.n;
      const ruled = view.iterations.findLast(({ n }) => n === line.n)?.ruled;
      if (!ruled || line.objection === null) break;
      ruled.verdict = 'done_rejected';
      ruled.reasons.unshift(line.objection);
      break;
    }
  }
}
