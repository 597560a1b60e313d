// What every view says of the pull requests of a backlog's tasks.

import { backlogCommand } from '../../backlog/command.ts';
import { arrivalsOf } from '../../backlog/pull-requests.ts';
import type { TaskView } from '../../backlog/state.ts';
import { isLasting } from '../../forge/state.ts';
import { commandLine } from '../../shell.ts';
import { oneLine } from '../../text.ts';
import type { RunView } from '../view.ts';
import type { Need } from './needs.ts';
import { someIds } from './tasks.ts';

const PROBLEMS_SHOWN = 5;

/** `One for each task: 3 open (CI has failed on 1), 1 merged.` */
export function taskPullRequestWords({ tasks, stopped }: RunView): string | null {
  const pulls = tasks.flatMap(({ pullRequest }) => pullRequest ?? []);
  const red = pulls.filter(({ state, ci }) => state === 'open' && ci === 'failed').length;
  const counts = (['open', 'merged', 'closed'] as const).flatMap((state) => {
    const count = pulls.filter((pull) => pull.state === state).length;
    return count > 0 ? `${count} ${state}${state === 'open' && red > 0 ? ` (CI has failed on ${red})` : ''}` : [];
  });
  const passing = stopped ? null : pulls.find(({ problem }) => problem && problem.kind !== 'blocked')?.problem;
  if (counts.length === 0 && stopped) return null;
  return `One for each task: ${counts.join(', ') || 'none yet'}.${passing ? ` ${passing.text}` : ''}`;
}

/** The command that brings a stopped backlog's pull requests up to date. */
export function resumeWithPullRequests({ run, backlog }: RunView): string | null {
  return backlog && `${backlogCommand(run, backlog.source)} --pr`;
}

export function taskPullRequestNeeds(view: RunView, now: number): Need[] {
  const { tasks, stopped } = view;
  const retry = stopped ? resumeWithPullRequests(view) : commandLine('ouroboros', 'refresh', view.run);
  const then = stopped ? 'To try again:' : 'The backlog goes on, and tries again by itself. To try at once:';
  // One cause, such as a login, often stops them all.
  const byText = new Map<string, TaskView[]>();
  for (const task of tasks) {
    const problem = task.pullRequest?.problem;
    if (problem && (stopped || isLasting(problem, now)))
      byText.set(problem.text, [...(byText.get(problem.text) ?? []), task]);
  }
  const needs = [...byText].slice(0, PROBLEMS_SHOWN).map(([text, alike]): Need => {
    const isManual = alike[0]?.pullRequest?.problem?.kind === 'manual';
    const said = `The pull request of ${someIds(alike)}: ${oneLine(text, 600)}`;
    return { kind: 'pull_request', text: isManual ? said : `${said} ${then}`, command: isManual ? null : retry };
  });
  const tell = (kind: Need['kind'], some: TaskView[], text: (ids: string) => string, command: string | null): void => {
    if (some.length > 0) needs.push({ kind, text: text(someIds(some)), command });
  };
  const more = [...byText.values()].slice(PROBLEMS_SHOWN).flat();
  const status = commandLine('ouroboros', 'status', more[0]?.run ?? view.run);
  tell('pull_request', more, (ids) => `The pull requests of ${ids} are not up to date either. To see why:`, status);

  const open = tasks.filter(({ pullRequest }) => pullRequest?.state === 'open');
  // While the backlog is live, the task may be going back to its actor, or its fix may be about to be pushed.
  const red = open.filter(
    ({ pullRequest: pull, n }) => pull?.ci === 'failed' && (stopped || (!pull.unread && pull.arrival === n)),
  );
  tell('ci', red, (ids) => `CI has failed on the pull request of ${ids}, and the backlog has not fixed it.`, null);
  if (!stopped) return needs;
  const unread = open.filter(({ pullRequest }) => pullRequest?.unread === 'comment');
  tell(
    'pull_request',
    unread,
    (ids) => `A comment on the pull request of ${ids} has not been addressed. To address it:`,
    retry,
  );
  const behind = [...arrivalsOf(view).values()].flatMap(({ task, last }) =>
    task.pullRequest?.arrival === last ? [] : task,
  );
  tell('pull_request', behind, (ids) => `The work of ${ids} was not pushed. To push it:`, retry);
  return needs;
}
