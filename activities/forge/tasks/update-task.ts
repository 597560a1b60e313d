// One look at one task's pull request. Its state and its feedback are in the journal of the task's own run, as for any
// run, and the backlog's journal gets a copy for its views.

import {
  type Arrived,
  arrivalsOf,
  basesOf,
  buildsOn,
  keptChanges,
  tasksById,
} from '../../../core/backlog/pull-requests.ts';
import { noTaskPullRequest, type TaskPullRequest, type TaskView } from '../../../core/backlog/state.ts';
import { messageOf } from '../../../core/errors.ts';
import type { PullRequestState } from '../../../core/forge/state.ts';
import { unreadFeedback } from '../../../core/journal/facts/pull-request.ts';
import { lastEndedNumber } from '../../../core/journal/select.ts';
import { oneLine } from '../../../core/text.ts';
import { noteTask } from '../../store/backlog.ts';
import { digest } from '../../store/digest.ts';
import { savedEnvironment } from '../../store/environment.ts';
import { forgetJournal, readView, viewOf } from '../../store/journal.ts';
import { type Launch, readLaunch } from '../../store/launch.ts';
import { runIdOf } from '../../store/runs.ts';
import { withGitEnvironment } from '../../workspace/git/command.ts';
import { isLandingBranch } from '../../workspace/land/destination.ts';
import { sourceOf } from '../../workspace/land/source.ts';
import { landingName } from '../../workspace/land/task-landings.ts';
import { exclusively } from '../../workspace/locks.ts';
import { withOutsideGit } from '../../workspace/sandbox/outside.ts';
import { asOpenPull, readCi, readReview } from '../feedback.ts';
import { type ClientOptions, GitHub } from '../github/client.ts';
import { type Pull, setBase } from '../github/pulls.ts';
import { baseOf } from '../landing.ts';
import { type Destination, findDestination } from '../remote.ts';
import { Session } from '../session.ts';
import { lookUp, offer, withHead } from '../update.ts';
import { describeTask } from './description.ts';
import { prepareTask } from './find-base.ts';
import { pushTask, type TaskLanding } from './land-task.ts';

export interface LookOptions extends ClientOptions {
  /** The backlog is stopping, so CI and reviews are not read. */
  isLast?: boolean;
}

/** Changes when there is something new to land: the task's own work, or the branches that it goes on. */
export function workOf(arrived: Arrived, tasks: Map<string, TaskView>): string {
  const bases = basesOf(tasks, buildsOn(tasks.get(arrived.task.id) ?? arrived.task));
  const commits = keptChanges(arrived).map(({ work }) => work?.commit);
  return digest(JSON.stringify([commits, bases.map(({ id, pullRequest }) => [id, pullRequest?.head])]), 16);
}

/** Lands, pushes, opens or updates, and reads CI and reviews. What goes wrong is journaled as the task's problem. */
export async function updateTask(backlog: Launch, id: string, options: LookOptions): Promise<void> {
  const view = viewOf(backlog);
  const [arrivals, tasks] = [arrivalsOf(view), tasksById(view)];
  const arrived = arrivals.get(id);
  if (!arrived) return;
  const runId = runIdOf(backlog.origin, `${backlog.run}.${id}`);
  const looked = { launch: backlog.id, arrival: arrived.last };
  try {
    const own = readView(runId) && readLaunch(runId);
    if (!own) throw new Error('The files of its run were lost.');
    const env = savedEnvironment(backlog.runId);
    const source = await withGitEnvironment(env, () => withOutsideGit(backlog, env, () => sourceOf(backlog)));
    const run = {
      source: { ...source, launch: backlog },
      view: source.view,
      root: backlog.origin,
      env,
      journal: own,
      name: landingName(backlog.run, id),
    };
    const state = await Session.hold(run, (session) =>
      update(
        session,
        { backlog, run: { ...run, ...session.run, source: run.source }, arrived, arrivals, tasks },
        own,
        options,
      ),
    );
    const unread = unreadFeedback(viewOf(own)).map(({ kind }) => kind);
    // The merge queue must have removed the task's worktree before the task can start again.
    if (unread.length > 0 && !options.isLast) await exclusively(backlog.runId, () => {});
    const first = (['comment', 'job'] as const).find((kind) => unread.includes(kind)) ?? null;
    notePull(backlog, id, { ...state, ...looked, unread: first });
  } catch (error) {
    const [text, earlier] = [oneLine(messageOf(error), 600), arrived.task.pullRequest?.problem];
    const problem =
      earlier?.text === text ? earlier : { kind: 'blocked' as const, text, since: Date.now(), until: null };
    notePull(backlog, id, { ...looked, problem });
  } finally {
    if (arrived.task.state !== 'running') forgetJournal(runId);
  }
}

function notePull(backlog: Launch, id: string, change: Partial<TaskPullRequest>): void {
  const task = viewOf(backlog).tasks.find((each) => each.id === id);
  if (task) noteTask(backlog, id, { pullRequest: { ...(task.pullRequest ?? noTaskPullRequest()), ...change } });
}

async function update(session: Session, context: TaskLanding, own: Launch, options: LookOptions): Promise<void> {
  const { backlog, run, arrived } = context;
  const destination = await findDestination(run.root, await baseOf(run, undefined), run.env);
  const github = destination.github && new GitHub(destination.github.repository, run.env, options);
  const found: { pull: Pull | null } = { pull: null };
  const isAnswering =
    github !== null &&
    (await session.attempt(async () => {
      // A rate limit holds for all the tasks.
      await github.waitUntil(Math.max(0, ...run.view.tasks.map(({ pullRequest }) => pullRequest?.problem?.until ?? 0)));
      found.pull = await lookUp(session, github, destination);
    }));
  // The user may have pointed it at another branch of theirs, which then stays.
  const chosen = session.state.state === 'open' && !isLandingBranch(session.state.base ?? '') && session.state.base;
  const trunk = chosen || destination.base;
  if (isWanted(session.state, arrived) && session.state.work !== workOf(arrived, context.tasks))
    await session.attempt(() => landAndPush(session, context, own, { ...destination, base: trunk }));

  const tasks = tasksById(viewOf(backlog));
  const target = { ...destination, base: chosen || (tasks.get(arrived.task.id)?.pullRequest?.target ?? trunk) };
  await offer(session, { github, isAnswering, seen: found.pull }, target, () =>
    describeTask(session, { ...context, tasks }, viewOf(own), { destination: target, trunk }),
  );
  const pull = asOpenPull(session.state);
  if (!github || !isAnswering || !pull) return;
  if (pull.base !== target.base && isLandingBranch(pull.base ?? ''))
    session.save({ base: (await setBase(github, pull.number, target.base)).base });
  if (options.isLast) return;
  const launch = { ...own, config: backlog.config };
  await session.attempt(() => readReview(launch, github, pull));
  session.save(await readCi(launch, github, pull));
}

/** After a merge or a close, only a change that arrived since gets another pull request. */
function isWanted({ state, work }: PullRequestState, arrived: Arrived): boolean {
  if (state !== 'merged' && state !== 'closed') return true;
  const pushed = arrived.task.pullRequest?.pushed ?? 0;
  return work === null || keptChanges(arrived).some(({ n }) => n > pushed);
}

async function landAndPush(
  session: Session,
  context: TaskLanding,
  own: Launch,
  destination: Destination,
): Promise<void> {
  const { backlog, arrived } = context;
  const { id } = arrived.task;
  const prepared = await prepareTask(context, destination);
  notePull(backlog, id, { buildsOn: prepared.needs });
  await pushTask(context, destination, prepared);
  notePull(backlog, id, { target: prepared.base, pushed: arrived.last });
  const { branch, tip } = prepared.landing;
  const work = workOf(arrived, tasksById(viewOf(backlog)));
  session.save({ ...(tip && withHead(session, branch, tip)), work, through: lastEndedNumber(viewOf(own)) });
}
