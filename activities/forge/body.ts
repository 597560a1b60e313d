import { closingNothing, inert } from '../../core/forge/inert.ts';
import { criteriaTally, iterationTally } from '../../core/journal/facts/progress.ts';
import { missionBesideTitle, STOP_WORDS } from '../../core/journal/facts/words.ts';
import type { IterationView, RunView } from '../../core/journal/view.ts';
import { staysInTree } from '../../core/loop/iteration-outcome.ts';
import { redact } from '../../core/redact.ts';
import { decisionsSection, reviewFirstSection } from '../../core/report/attention.ts';
import { type Blocks, code, text } from '../../core/report/markdown.ts';
import { criteriaSection, landedSection } from '../../core/report/progress.ts';
import type { BranchFacts, Sources } from '../../core/report/sources.ts';
import { deadEndsSection } from '../../core/report/undone.ts';
import type { Secret } from '../../core/secrets/variables.ts';
import { oneLine, plural } from '../../core/text.ts';

/** What the pull request's branch holds. */
export interface Contents {
  /** For each iteration that is in it, its commit there. */
  commits: Map<number, string>;
  /** The iterations of earlier pull requests that were merged. */
  earlier: Set<number>;
  git: BranchFacts | null;
  /** Markdown that comes first, and is written as it is. So it can close an issue, and must hold no one else's words. */
  lead?: string;
}

/** GitHub refuses a body of over 65,536 characters. */
const MAX_BODY = 60_000;
const MAX_TITLE = 120;
const LIST_LENGTHS = [12, 4, 1];
const [START, END] = ['<!-- ouroboros:start -->', '<!-- ouroboros:end -->'];
const CUT = '\n\nThe rest is left out. `ouroboros report` has it.';

export function titleOf({ goal }: RunView, secrets: Secret[]): string {
  return oneLine(inert(oneLine(redact(goal.title, secrets), 1000)), MAX_TITLE);
}

/** The short report, between two marks. What a person has written outside them in `earlier` stays. */
export function bodyOf(view: RunView, contents: Contents, secrets: Secret[], earlier = ''): string {
  const [start, end] = [earlier.indexOf(START), earlier.lastIndexOf(END)];
  const isMarked = start >= 0 && end > start;
  const before = isMarked ? earlier.slice(0, start) : earlier && `${earlier}\n\n`;
  const after = isMarked ? earlier.slice(end + END.length) : '';
  const lead = contents.lead ? `${contents.lead}\n\n` : '';
  const frame = (report: string): string => `${before}${START}\n${lead}${report}\n${END}${after}`;
  const room = MAX_BODY - frame('').length;
  if (room < CUT.length) return earlier;
  let report = '';
  for (const max of LIST_LENGTHS) {
    report = closingNothing(redact(reportOf(view, contents, max), secrets)).replaceAll(
      '<!-- ouroboros',
      '<! ouroboros',
    );
    if (report.length <= room) return frame(report);
  }
  // A cut inside a line could open a code span, and let a mention out.
  return frame(report.slice(0, Math.max(0, report.lastIndexOf('\n', room - CUT.length))) + CUT);
}

/** The report's sections that a reviewer can use: no path of this machine, and no commit that was not pushed. */
function reportOf(run: RunView, contents: Contents, max: number): string {
  const { commits, git } = contents;
  const view = { ...run, push: undefined, iterations: run.iterations.map((each) => asLanded(each, commits)) };
  const sources: Sources = { view, status: run.stopped ? 'stopped' : 'running', now: 0, root: null, git, max };
  const sections = [landedSection, decisionsSection, reviewFirstSection, criteriaSection, deadEndsSection];
  return [...opening(run, contents), ...sections.flatMap((write) => write(sources))].filter(Boolean).join('\n\n');
}

function opening(view: RunView, { commits, earlier }: Contents): Blocks {
  const criteria = criteriaTally(view);
  const state = view.stopped ? `stopped ${STOP_WORDS[view.stopped.reason]}` : 'is still at work';
  const others = view.iterations.filter(
    ({ n, outcome, work }) => work?.product && staysInTree(outcome) && !commits.has(n) && !earlier.has(n),
  );
  return [
    text(missionBesideTitle(view.goal), 1200),
    `${criteria ? `**${criteria}.** ` : ''}${iterationTally(view)}. Agents wrote this, in the Ouroboros run ${code(view.run)}, which ${state}.`,
    others.length > 0 &&
      `The work of ${plural(others.length, 'iteration')} is not in this pull request, and the criteria may depend on it.`,
  ];
}

function asLanded(iteration: IterationView, commits: Contents['commits']): IterationView {
  const { n, outcome, work, ruled } = iteration;
  const commit = commits.get(n);
  return {
    ...iteration,
    outcome: staysInTree(outcome) && !commits.has(n) ? null : outcome,
    // The report shows ten characters of each.
    work: work && commit ? { ...work, commit, from: `${commit.slice(0, 9)}^` } : null,
    ruled: ruled && { ...ruled, restore: null },
  };
}
