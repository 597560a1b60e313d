// The list of a backlog: where it is read from, which run it belongs to, and what it implies.

import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { arrivalsOf, hasPullRequestsLeft, keptChanges } from '../../core/backlog/pull-requests.ts';
import { hasArrived, type TaskSource } from '../../core/backlog/state.ts';
import type { Charter } from '../../core/charter/charter.ts';
import { CHARTER_TEMPLATE } from '../../core/charter/template.ts';
import { CONFIG_FILE, type Config, defaultConfig } from '../../core/config/schema.ts';
import { UsageError } from '../../core/errors.ts';
import { describeSecret, findCredentials } from '../../core/redact.ts';
import { secretsIn } from '../../core/secrets/variables.ts';
import { readIssueTasks } from '../forge/issue-tasks.ts';
import { ForgeError } from '../forge/problem.ts';
import { readTasks } from '../store/backlog.ts';
import { digest } from '../store/digest.ts';
import type { Environment } from '../store/environment.ts';
import { readText } from '../store/files.ts';
import { readView } from '../store/journal.ts';
import { readOnBranch } from '../workspace/branch/open-branch.ts';
import { fields, tryGit } from '../workspace/git/command.ts';
import { matching } from '../workspace/git/paths.ts';
import { findSetupCommand } from './detect-commands.ts';
import type { RunFlags } from './flags.ts';
import { inCheckout, locateFile, protecting } from './named-files.ts';
import type { Place } from './place.ts';
import { findCharter, findSources, type Given, type Sources, type TaskList, withTestCommand } from './sources.ts';
import { readTaskFile } from './task-file.ts';
import { nameAfter } from './typed-goal.ts';
import { readConfig } from './user-files.ts';

/** Whether the flags ask for a backlog. */
export function namesBacklog(flags: RunFlags): boolean {
  return flags.tasks !== undefined || flags.issues !== undefined;
}

/** Throws for flags that do not go with a backlog, or go only with one. */
export function checkBacklogFlags(goal: string | undefined, flags: RunFlags): void {
  if (flags.tasks !== undefined && flags.issues !== undefined)
    throw new UsageError('A backlog has one list. Give either --tasks or --issues.');
  if (namesBacklog(flags) && goal !== undefined)
    throw new UsageError('The tasks take the place of a goal. Give either the goal or the tasks.');
  if (!namesBacklog(flags) && flags.parallel !== undefined)
    throw new UsageError('--parallel is for a backlog. Add --tasks FILE or --issues LABEL, or leave it out.');
}

/** Reads the list that the flags name. */
export async function readTaskList(cwd: string, flags: RunFlags, place: Place, env: Environment): Promise<TaskList> {
  if (flags.issues !== undefined) return listOfIssues(flags.issues.trim(), place, env);
  const list = listInFile(flags.tasks ?? '', cwd, place);
  const secrets = secretsIn(env);
  for (const { id, title, description, checks } of list.tasks) {
    const secret = describeSecret([title, description, ...checks].join('\n'), secrets, findCredentials);
    if (secret) throw new UsageError(`The task ${id} is committed as its run's charter, and it holds ${secret}`);
  }
  return list;
}

/** The list may be empty, as a label's is on many nights. */
async function listOfIssues(label: string, { here }: Place, env: Environment): Promise<TaskList> {
  if (label === '') throw new UsageError('--issues: expected a label, found nothing.');
  const { tasks, passedOver } = await readIssueTasks(here, label, env).catch((error: unknown) => {
    throw error instanceof ForgeError ? new UsageError(`The issues could not be read. ${error.message}`) : error;
  });
  return {
    source: { kind: 'issues', name: label },
    tasks,
    passedOver: passedOver.map(({ number, reason }) => `Issue ${number} is not taken. ${reason}`),
  };
}

function listInFile(typed: string, cwd: string, { here, backlogs }: Place): TaskList {
  if (typed.trim() === '') throw new UsageError('--tasks: expected the path of a file, found nothing.');
  const { path, file, exists } = locateFile(typed, cwd, here);
  const source: TaskSource = { kind: 'file', name: file };
  // A file that was never committed is left on the run's branch when the user switches back to their own.
  const left = backlogs.find(({ backlog, dir }) => isSameSource(backlog?.source, source) && dir === here);
  return { source, tasks: left && !exists && !isAbsolute(file) ? readTasks(left.runId) : readTaskFile(path, typed) };
}

/** As `findSources`, for a backlog. Unless the config says otherwise, its loop has two turns, and issues get the sandbox. */
export async function findBacklogSources(place: Place, given: Given, list: TaskList, name?: string): Promise<Sources> {
  const { here, backlogs } = place;
  const sources = await findSources(here, { ...given, name: name ?? backlogName(place, given, list.source) }, backlogs);
  const file = inCheckout([list.source.kind === 'file' ? list.source.name : null]);
  const config = protecting(withTestCommand(sources.config, here), file);
  // Of a config that is kept from the last launch, only the values are known.
  const kept = sources.configFile && !given.config ? sources.previous : undefined;
  const setsScribe = sources.setsScribe ?? kept?.config.scribe === config.scribe;
  const sandboxOff = sources.sandboxOff ?? (kept?.backlog?.source.kind === 'issues' && !kept.config.sandbox.enabled);
  const enabled = config.sandbox.enabled || (list.source.kind === 'issues' && !sandboxOff);
  return {
    ...sources,
    config: {
      ...config,
      scribe: setsScribe || config.critic === 'rules' ? config.scribe : 'critic',
      sandbox: { ...config.sandbox, enabled },
    },
    notes: [...sources.notes, ...(list.passedOver ?? [])],
    namedFiles: [...sources.namedFiles, ...file],
    list,
  };
}

/** The config's name unless another run has it, else that of the list's last launch, else one made from the list's. */
function backlogName({ here, earlier, loops, backlogs }: Place, given: Given, source: TaskSource): string {
  const own = backlogs.filter(({ backlog }) => isSameSource(backlog?.source, source));
  const isFree = (name: string): boolean =>
    ![...earlier, ...loops, ...backlogs].some((launch) => launch.run === name && !own.includes(launch));
  const { run } = (given.config ?? readConfig(here)).config;
  if (run !== defaultConfig().run && isFree(run)) return run;
  const file = source.kind === 'file' ? source.name : null;
  const name = nameAfter({ text: `issues ${source.name}`, source: { file, folder: '' } }, () => undefined);
  return own[0]?.run ?? (isFree(name) ? name : `${name}-${digest(source.name, 6)}`);
}

function isSameSource(one: TaskSource | undefined, other: TaskSource): boolean {
  // GitHub ignores the case of a label.
  const nameOf = ({ kind, name }: TaskSource): string => (kind === 'issues' ? name.toLowerCase() : name);
  return one?.kind === other.kind && nameOf(one) === nameOf(other);
}

/** A backlog needs no charter, and the template that `init` wrote is none. */
export async function findBacklogCharter(root: string, sources: Sources): Promise<Charter | null> {
  const { given, charterFile, charterPath, previous } = sources;
  if (given || (charterFile && previous)) return findCharter(root, sources);
  const path = join(root, charterPath);
  const onBranch = !existsSync(path) && previous?.branch && (await readOnBranch(root, previous.branch, charterPath));
  const text = onBranch || readText(path);
  return text === null || text === CHARTER_TEMPLATE ? null : findCharter(root, sources);
}

/** A worktree has no ignored files, and its checks could fail all night for want of them. */
export async function dependencyNotes(root: string, { worktree }: Config, who: string): Promise<string[]> {
  const present = ['node_modules', '.venv', 'venv'].filter((name) => existsSync(join(root, name)));
  if (worktree.setup !== null || present.length === 0) return [];
  const ignored = fields(await tryGit(root, ['check-ignore', '--', ...present]), '\n');
  const missing = ignored.filter((name) => !matching(worktree.copy)(name));
  if (missing.length === 0) return [];
  const setup = JSON.stringify(findSetupCommand(root) ?? 'COMMAND');
  return [
    `${who} works in a new worktree, which has no ${missing.join(' and no ')}. To install them there, add to ${CONFIG_FILE}: worktree: { setup: ${setup} }`,
  ];
}

/**
 * Adds the tasks that have left the list while their pull request was open, as when a label is removed or a merge closes
 * the issue. Otherwise its review would go unread, and the tasks that build on it would never learn that it was merged.
 */
export function withOpenPullRequests(runId: string, list: TaskList): TaskList {
  const view = readView(runId);
  if (!view || !isSameSource(view.backlog?.source, list.source)) return list;
  const listed = new Set(list.tasks.map(({ id }) => id));
  const open = new Set<string>();
  for (const [id, arrived] of arrivalsOf(view)) {
    const { pullRequest, state } = arrived.task;
    if (!listed.has(id) && pullRequest?.state === 'open' && state !== 'failed' && keptChanges(arrived).length > 0)
      open.add(id);
  }
  const kept = (open.size > 0 ? readTasks(runId) : [])
    .filter(({ id }) => open.has(id))
    .map((task) => ({ ...task, after: task.after.filter((id) => listed.has(id) || open.has(id)) }));
  return { ...list, tasks: [...kept, ...list.tasks] };
}

/** Whether the plan is a backlog's whose every task is done, and that has no pull request to open or to read. */
export function hasNothingToDo({ runId, list, config }: { runId: string; list?: TaskList; config: Config }): boolean {
  const view = list && readView(runId);
  if (view && config.git.pull_request && hasPullRequestsLeft(view)) return false;
  const arrived = new Set(
    [...(view?.tasks.filter(hasArrived) ?? []), ...(view?.backlog?.unlisted ?? [])].map(({ id }) => id),
  );
  return list?.tasks.every(({ id, done }) => done || arrived.has(id)) ?? false;
}
