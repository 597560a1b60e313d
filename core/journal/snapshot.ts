import type { TaskPullRequest, TaskState, TaskView } from '../backlog/state.ts';
import { isInDoubt } from '../loop/finding.ts';
import { clip } from '../text.ts';
import { latestJobs } from './facts/jobs.ts';
import type { IterationView, RunView, TurnView } from './view.ts';

const ITERATIONS = 10;
const OTHERS = 10;
const TASKS = 50;
const TASKS_FIRST: TaskState[] = ['running', 'failed', 'blocked', 'queued', 'done'];
const CRITERIA = 100;
/** The criteria after the first hundred are there to be counted, with little of their text. */
const CRITERIA_COUNTED = 1000;

/** The view, cut to a size that can go in a workflow's memo. It is what another machine sees: no prompt, no output. */
export function snapshotOf(view: RunView): RunView {
  return {
    ...view,
    goal: { title: clip(view.goal.title, 200), mission: clip(view.goal.mission, 600) },
    criteria: view.criteria
      .slice(0, CRITERIA_COUNTED)
      .map((c, at) =>
        at < CRITERIA
          ? { ...c, text: clip(c.text, 160), evidence: clip(c.evidence, 160) }
          : { ...c, text: clip(c.text, 40), evidence: '' },
      ),
    iterations: view.iterations.slice(-ITERATIONS).map(briefIteration),
    omitted: view.omitted + Math.max(0, view.iterations.length - ITERATIONS),
    baseline: { ...view.baseline, checks: [], flaky: view.baseline.flaky.slice(0, OTHERS) },
    sandbox: view.sandbox && {
      network: view.sandbox.network.slice(0, CRITERIA),
      write: view.sandbox.write.slice(0, OTHERS),
    },
    refusals: view.refusals.slice(-OTHERS),
    waits: view.waits.slice(-OTHERS),
    notices: view.notices.slice(-OTHERS).map((notice) => ({ ...notice, text: clip(notice.text, 240) })),
    steering: view.steering.slice(-OTHERS).map((message) => ({ ...message, text: clip(message.text, 240) })),
    undos: view.undos.slice(-OTHERS).map((undo) => ({ ...undo, reason: clip(undo.reason, 240) })),
    jobs: latestJobs(view, OTHERS).map(({ end, ...job }) => ({
      ...job,
      command: clip(job.command, 240),
      end: end && { ...end, log: '', outputs: end.outputs.slice(0, 3) },
    })),
    feedback: view.feedback.slice(-OTHERS).map((item) => ({ ...item, text: '' })),
    backlog: view.backlog && { ...view.backlog, unlisted: [] },
    tasks: briefTasks(view.tasks),
    summary: clip(view.summary, 1200),
    figures: [],
    userFlow: view.userFlow && {
      ...view.userFlow,
      calls: view.userFlow.calls.slice(-1).map((call) => ({ ...call, summary: '' })),
    },
  };
}

/** Those that matter most, in the order of the list. */
function briefTasks(tasks: TaskView[]): TaskView[] {
  const shown = new Set(TASKS_FIRST.flatMap((state) => tasks.filter((task) => task.state === state)).slice(0, TASKS));
  return tasks
    .filter((task) => shown.has(task))
    .map((task) => ({
      ...task,
      title: clip(task.title, 160),
      after: task.after.slice(0, OTHERS),
      needs: task.needs.slice(0, 1).map((need) => ({ ...need, text: clip(need.text, 240) })),
      reason: task.reason && clip(task.reason, 240),
      pullRequest: task.pullRequest && briefPullRequest(task.pullRequest),
    }));
}

function briefPullRequest({ problem, failed, ...pull }: TaskPullRequest): TaskPullRequest {
  const brief = problem && { ...problem, text: clip(problem.text, 240) };
  return { ...pull, problem: brief, failed: failed.slice(0, 3).map((name) => clip(name, 80)), buildsOn: [] };
}

function briefIteration({ critic, ruled, work, ...iteration }: IterationView): IterationView {
  return {
    ...iteration,
    turns: iteration.turns.slice(-4).map(briefTurn),
    merge: iteration.merge && { ...iteration.merge, files: iteration.merge.files.slice(0, 3) },
    work: work && { ...work, files: [] },
    checks: iteration.checks.slice(0, OTHERS).map((check) => ({ ...check, output: '' })),
    critic: critic && {
      ...critic,
      reason: clip(critic.reason, 240),
      question: clip(critic.question, 240),
      reply: critic.question || critic.verdict === 'answer' ? clip(critic.reply, 240) : '',
      decision: clip(critic.decision, 240),
      met: [],
      unmet: [],
      fix_first: '',
    },
    ruled: ruled && {
      ...ruled,
      findings: ruled.findings.filter((finding) => isInDoubt([finding]) || finding.kind === 'unfixed').slice(0, OTHERS),
      heldOpen: null,
      reasons: ruled.reasons.map((r) => clip(r, 160)).slice(0, 2),
      criteria: [],
    },
  };
}

function briefTurn({ end, ...turn }: TurnView): TurnView {
  const observation = end && { ...end.observation, usage: [] };
  return {
    ...turn,
    resumes: null,
    end: end && observation && { ...end, session: null, detail: clip(end.detail, 160), observation },
  };
}
