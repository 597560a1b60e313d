import type { BaseDistance } from '../../../activities/workspace/base/distance.ts';
import { accountLabel } from '../../../core/chain.ts';
import { flakyChecks } from '../../../core/journal/facts/checks.ts';
import { decisionsOf } from '../../../core/journal/facts/decisions.ts';
import { needsOf } from '../../../core/journal/facts/needs.ts';
import { isThreeRoles, verdictOf, whyHeld } from '../../../core/journal/facts/progress.ts';
import { pullRequestWords } from '../../../core/journal/facts/pull-request.ts';
import { BLOCK_WORDS, blockedName } from '../../../core/journal/facts/words.ts';
import { heldIterations } from '../../../core/journal/select.ts';
import type { RunView } from '../../../core/journal/view.ts';
import { isLong, needsUser } from '../../../core/limits/block.ts';
import { clip, plural } from '../../../core/text.ts';
import { baseWords } from '../../runs/base.ts';
import type { FoundRun, RunNow } from '../../runs/find.ts';
import { activeBlocks } from '../../status/phrases.ts';
import type { Item, Overview } from '../data.ts';
import { reasonOf } from './history.ts';

/** A long run answers hundreds of questions. The table has them all. */
const DECISIONS = 200;

export function overviewOf(
  { launch }: FoundRun,
  { view, status }: RunNow,
  at: number,
  base: BaseDistance | null,
): Overview {
  const { run, flow, branch, goal, summary, criteria, outputTokens, costUsd, launchedAt, earlierMs, stops } = view;
  return {
    ...{ run, flow, branch, goal, summary, criteria, outputTokens, costUsd, launchedAt, earlierMs, stops },
    usage: view.usage.map(({ account, ...reading }) => ({
      ...reading,
      harness: accountLabel({ ...reading, account }),
      long: isLong(reading),
    })),
    elsewhere: launch ? null : view.host,
    pullRequest: pullRequestOf(view),
    judged: isThreeRoles(view),
    verdict: lastVerdict(view),
    needs: needsOf(view, status, at).map(({ text, command }) => ({ title: text, command })),
    problems: [...problemsOf(view, at), ...movedBase(base)],
    decisions: decidedOf(view),
  };
}

function movedBase(base: BaseDistance | null): Item[] {
  const title = baseWords(base);
  if (!base || !title) return [];
  const text = base.conflicts.length > 3 ? clip(base.conflicts.join(', '), 2000) : '';
  return [{ mark: base.conflicts.length > 0 ? 'blocked' : 'open', title, text }];
}

function pullRequestOf(view: RunView): Overview['pullRequest'] {
  const words = pullRequestWords(view);
  // Another machine's snapshot may hold anything.
  const url = view.pullRequest?.url?.match(/^https?:\/\/\S+$/)?.[0] ?? null;
  return words === null ? null : { url, words: url ? words.replace(url, '') : words };
}

function lastVerdict({ iterations }: RunView): Overview['verdict'] {
  const iteration = iterations.findLast(verdictOf);
  const verdict = iteration && verdictOf(iteration);
  if (!iteration || !verdict) return null;
  return { n: iteration.n, verdict, reason: reasonOf(iteration), next: iteration.critic?.doing ?? '' };
}

function decidedOf(view: RunView): Item[] {
  const answers = decisionsOf(view).map(({ n, question, answer }) => ({
    n,
    title: clip(question || answer, 400),
    text: question && clip(answer, 400),
  }));
  const notices = view.notices.map(({ n, text, restore }) => ({ n, title: text, command: restore }));
  const undos = view.undos
    .filter(({ restore }) => restore)
    .map(({ n, reason, restore }) => ({ n, title: `You undid #${n}.`, text: reason, command: restore }));
  return [...answers, ...notices, ...undos].sort((a, b) => b.n - a.n).slice(0, DECISIONS);
}

/** Open problems from the journal. The page adds the memory's frontier. */
function problemsOf(view: RunView, at: number): Item[] {
  const blocks = view.stopped ? [] : activeBlocks(view, at).filter((block) => !needsUser(block));
  const held = heldIterations(view);
  const checked = view.iterations.findLast(
    ({ checks, outcome }) => checks.length > 0 && outcome && outcome !== 'reverted',
  );
  const failing = (checked ?? view.baseline).checks.filter(
    ({ kind, status }) => kind !== 'criterion' && status !== 'passed',
  );
  return [
    ...blocks.map(
      (block): Item => ({
        mark: 'blocked',
        title: `${blockedName(block)}: ${BLOCK_WORDS[block.reason]}`,
        until: block.until ?? block.retryAt,
      }),
    ),
    ...failing.map(
      ({ name, status }): Item => ({
        mark: 'broken',
        title: `The check "${name}" ${status === 'failed' ? 'fails' : 'times out'}`,
        n: checked?.n,
      }),
    ),
    ...flakyChecks(view).map(
      ({ name, iterations }): Item => ({ mark: 'blocked', title: `The check "${name}" flakes`, n: iterations.at(-1) }),
    ),
    ...held.slice(-1).map(
      ({ n }): Item => ({
        mark: 'held',
        title: `Work from ${plural(held.length, 'iteration')} is held`,
        text: `It is on the branch, and ${whyHeld(view)}.`,
        n,
      }),
    ),
  ];
}
