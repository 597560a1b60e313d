import { existsSync } from 'node:fs';
import type { BaseDistance } from '../../../activities/workspace/base/distance.ts';
import { accountLabel } from '../../../core/chain.ts';
import { flakyChecks } from '../../../core/journal/facts/checks.ts';
import { heldOnPresentBranch } from '../../../core/journal/facts/deleted-branch.ts';
import { needsOf } from '../../../core/journal/facts/needs.ts';
import { isThreeRoles, iterationWord, verdictOf, whyHeld } from '../../../core/journal/facts/progress.ts';
import { pullRequestWords } from '../../../core/journal/facts/pull-request.ts';
import { BLOCK_WORDS, blockedName } from '../../../core/journal/facts/words.ts';
import { lastTurn } from '../../../core/journal/select.ts';
import type { RunView } from '../../../core/journal/view.ts';
import { isLong, needsUser } from '../../../core/limits/block.ts';
import { clip, plural } from '../../../core/text.ts';
import { baseWords } from '../../runs/base.ts';
import type { FoundRun, RunNow } from '../../runs/find.ts';
import { activeBlocks } from '../../status/phrases.ts';
import type { Item, Overview } from '../data.ts';
import { reasonOf } from './history.ts';
import { jobsOf } from './jobs.ts';
import { decidedOf, notesOf, steeringOf } from './lists.ts';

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
    folder: `${launch && !existsSync(view.checkout) ? launch.origin : view.checkout} on ${view.host}`,
    pullRequest: pullRequestOf(view),
    judged: isThreeRoles(view) || view.backlog !== null,
    backlog: view.backlog !== null,
    verdict: view.backlog ? null : lastVerdict(view),
    needs: needsOf(view, status, at).map(({ text, command }) => ({ title: text, command })),
    problems: [...problemsOf(view, at), ...movedBase(base)],
    jobs: jobsOf({ view, status }, at),
    decisions: decidedOf(view),
    steering: steeringOf(view),
    notes: notesOf(view),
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

function failedTasks({ backlog }: RunView): Item[] {
  if (!backlog?.counts.failed) return [];
  const { failed, blocked } = backlog.counts;
  const text = blocked > 0 ? `That blocks ${plural(blocked, 'other')}.` : '';
  return [{ mark: 'broken', title: `${plural(failed, 'task has', 'tasks have')} failed`, text }];
}

/** Open problems from the journal. The page adds the memory's frontier. */
function problemsOf(view: RunView, at: number): Item[] {
  const blocks = view.stopped ? [] : activeBlocks(view, at).filter((block) => !needsUser(block));
  const held = heldOnPresentBranch(view);
  const checked = view.iterations.findLast(
    ({ checks, outcome }) => checks.length > 0 && outcome && outcome !== 'reverted',
  );
  const failing = (checked ?? view.baseline).checks.filter(
    ({ kind, status }) => kind !== 'criterion' && status !== 'passed',
  );
  const last = view.iterations.findLast(({ endedAt }) => endedAt !== null);
  const retrying = view.fault?.count === 1 && !view.stopped ? [view.fault] : [];
  return [
    ...retrying.map(
      ({ step, message }): Item => ({
        mark: 'broken',
        title: `The step "${step}" failed, and is being retried`,
        text: clip(message, 400),
      }),
    ),
    ...(last?.outcome === 'failed' && !view.backlog ? [last] : []).map(
      (iteration): Item => ({
        mark: 'broken',
        title: `The last ${iterationWord(view)} failed`,
        text: clip(lastTurn(iteration, 'actor')?.end?.detail ?? '', 400),
        n: iteration.n,
      }),
    ),
    ...failedTasks(view),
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
