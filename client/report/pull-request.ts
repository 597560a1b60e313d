import { feedbackWords, isCurrent, pullRequestWords } from '../../core/journal/facts/pull-request.ts';
import { type Blocks, item, latest, section, text } from '../../core/report/markdown.ts';
import { numbered, type Sources } from '../../core/report/sources.ts';

/** Where it stands, and what became of each failed job and comment. */
export function pullRequestSection({ view, max }: Sources): Blocks {
  const items = view.feedback.flatMap((each) => {
    if (each.n !== null) return item(`${text(feedbackWords(each))} ${numbered(view, each.n)} was given it.`);
    if (isCurrent(view, each)) return item(`${text(feedbackWords(each))} No iteration has been given it.`);
    return each.kind === 'ignored' ? item(text(feedbackWords(each))) : [];
  });
  return section('Pull request', [text(pullRequestWords(view) ?? '', 700), ...latest(items, max)]);
}
