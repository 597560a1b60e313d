// The title and the body of a task's pull request.

import { basesOf, buildsOn, keptChanges } from '../../../core/backlog/pull-requests.ts';
import type { TaskView } from '../../../core/backlog/state.ts';
import type { RunView } from '../../../core/journal/view.ts';
import { code } from '../../../core/report/markdown.ts';
import { bodyOf, titleOf } from '../body.ts';
import { contentsOf } from '../landing.ts';
import type { Destination } from '../remote.ts';
import type { Session } from '../session.ts';
import type { Description } from '../update.ts';
import { isJoinedBranch, type TaskLanding } from './land-task.ts';

/** `own` is the task's run. `trunk` is the backlog's base, and `destination.base` what the pull request goes into. */
export async function describeTask(
  { run, secrets }: Session,
  { arrived, tasks }: TaskLanding,
  own: RunView,
  { destination, trunk }: { destination: Destination; trunk: string },
): Promise<Description> {
  const task = tasks.get(arrived.task.id) ?? arrived.task;
  const kept = keptChanges(arrived);
  const landed = await contentsOf(run);
  // Each of the task's iterations is in the commit of the next arrival.
  const commits = new Map(
    own.iterations.flatMap(({ n, startedAt }) => {
      const commit = landed.commits.get(kept.find((each) => each.startedAt > startedAt)?.n ?? 0);
      return commit ? [[n, commit] as const] : [];
    }),
  );
  // The mission of an issue's task is a stranger's text, and what was said of it to the agents.
  const view = { ...own, goal: { title: task.title, mission: task.issue ? '' : own.goal.mission } };
  const bases = basesOf(tasks, buildsOn(task)).map(linkTo).join(', ');
  const draft = isJoinedBranch(destination.base);
  const lead = [
    kept.length === 0 && '**This work was undone, so there is nothing to merge.**',
    task.issue && kept.length > 0 && `Closes ${issueReference(task.issue, destination)}.`,
    draft &&
      `**Do not merge this into ${code(destination.base)}**, which only joins ${bases} so that the diff shows this task alone. Merge those first, then change the base to ${code(trunk)}.`,
    !draft && bases && `It builds on ${bases}, to be merged first.`,
  ];
  const contents = { commits, earlier: new Set<number>(), git: landed.git, lead: lead.filter(Boolean).join('\n\n') };
  return { title: titleOf(view, secrets), draft, body: (earlier) => bodyOf(view, contents, secrets, earlier) };
}

function linkTo({ id, pullRequest }: TaskView): string {
  return pullRequest?.number ? `#${pullRequest.number}` : code(pullRequest?.branch ?? id);
}

/** An issue of another repository needs that one's name. */
function issueReference({ number, url }: NonNullable<TaskView['issue']>, { github }: Destination): string {
  const name = /\/([\w.-]+\/[\w.-]+)\/issues\/\d+$/.exec(url)?.[1] ?? '';
  const own = `${github?.repository.owner}/${github?.repository.name}`;
  return `${name.toLowerCase() === own.toLowerCase() ? '' : name}#${number}`;
}
