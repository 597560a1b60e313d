import type { BrokenCheck } from '../../core/backlog/charter.ts';
import type { TaskView } from '../../core/backlog/state.ts';
import type { CheckEntry } from '../../core/journal/events.ts';
import { lastEndedNumber } from '../../core/journal/select.ts';
import { type Check, CRITERION_TIMEOUT_MS, checksOf, configuredChecks } from '../checks/list.ts';
import { runnerFor } from '../checks/runner.ts';
import { entryOf } from '../checks/test-check.ts';
import { latestChecks } from '../roles/check-results.ts';
import { readTasks } from '../store/backlog.ts';
import { digest } from '../store/digest.ts';
import { viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { isOwn } from '../workspace/git/paths.ts';
import { diffTrees } from '../workspace/git/trees.ts';
import { SETUP_TIMEOUT_MS, type Workspace } from '../workspace/workspace.ts';

/** A task's run and the tip of its branch; the backlog's head; and the tree that merging the two gives. */
interface Candidate {
  task: TaskView;
  launch: Launch;
  tip: string;
  head: string;
  tree: string;
}

/**
 * Runs on the merged tree the config's checks, the task's own, and those of the tasks that arrived while it worked.
 * One that fails is `broken` if it passed in the task's run, or passes without the task.
 */
export async function checkMerge(
  workspace: Workspace,
  { task, launch, tip, head, tree }: Candidate,
  signal: AbortSignal,
): Promise<{ entries: CheckEntry[]; broken: BrokenCheck[] }> {
  const backlog = workspace.launch;
  const run = runnerFor(
    workspace,
    `${backlog.id}/merge-${tip.slice(0, 12)}`,
    lastEndedNumber(viewOf(backlog)) + 1,
    signal,
  );
  const own = checksOf(launch).filter(({ kind }) => kind !== 'metric');
  const results = latestChecks(viewOf(launch), Infinity).checks;
  // A failure there proves nothing: the task's worktree may lack the dependencies that this checkout has.
  const passedInOwnRun = ({ run }: Check): CheckEntry | undefined =>
    results.find(({ id, status }) => status === 'passed' && own.some((check) => check.id === id && check.run === run));
  const changes = await diffTrees(backlog.dir, tip, tree);
  const isAsChecked = changes.every(({ path }) => isOwn(path, workspace.checkout.charterPath));

  let setup = backlog.dir === backlog.origin ? null : backlog.config.worktree.setup;
  const test = async (check: Check): Promise<CheckEntry> => {
    const first = await run(check, tree);
    if (first.status !== 'failed') return entryOf(check, first);
    // The task may have added a dependency, which only its own worktree has.
    if (setup !== null) await run({ ...check, id: 'setup', run: setup, timeout: SETUP_TIMEOUT_MS }, tree);
    setup = null;
    const second = await run(check, tree);
    return { ...entryOf(check, second), flaky: second.status === 'passed' };
  };

  const [entries, broken]: [CheckEntry[], BrokenCheck[]] = [[], []];
  const all = [
    ...configuredChecks(backlog.config),
    ...own.filter(({ kind }) => kind === 'criterion'),
    ...neighboursChecks(backlog, task),
  ];
  for (const check of all.filter((each, at) => all.findIndex((other) => other.run === each.run) === at)) {
    const passed = passedInOwnRun(check);
    const entry =
      passed && isAsChecked ? { ...passed, id: check.id, kind: check.kind, name: check.name } : await test(check);
    entries.push(entry);
    if (entry.status === 'passed') continue;
    if (passed || (await run(check, head)).status === 'passed')
      broken.push({ name: check.kind === 'check' ? check.name : check.run, run: check.run, timeout: check.timeout });
  }
  await workspace.leave();
  return { entries, broken };
}

/** A task that had arrived when this one began is left to the config's checks: this one may be meant to change it. */
function neighboursChecks(backlog: Launch, { startedAt, after }: TaskView): Check[] {
  const { iterations, launch } = viewOf(backlog);
  const arrived = iterations.filter(
    ({ outcome, endedAt, ...each }) =>
      outcome === 'kept' && each.launch === launch && (endedAt ?? 0) > (startedAt ?? 0),
  );
  const ids = new Set(arrived.flatMap(({ task }) => (task && !after.includes(task) ? task : [])));
  return (ids.size > 0 ? readTasks(backlog.runId) : [])
    .filter(({ id }) => ids.has(id))
    .flatMap(({ id, checks }) =>
      checks.map(
        (run): Check => ({ id: digest(run, 12), kind: 'criterion', name: id, run, timeout: CRITERION_TIMEOUT_MS }),
      ),
    );
}
