// Git logs each command that it runs to the file that GIT_TRACE2_EVENT names. Only the actor's processes have that
// variable, so a push in the file is the actor's. Remote-tracking refs could not tell it from the user's or the loop's.

import { createReadStream, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import * as z from 'zod/mini';
import { commandLine } from '../../core/shell.ts';
import { oneLine } from '../../core/text.ts';
import { type Environment, redactFor } from '../store/environment.ts';
import { note } from '../store/journal.ts';
import { type Launch, turnFolder } from '../store/launch.ts';
import { fields, tryGit } from './git/command.ts';
import { within } from './git/paths.ts';

const TRACE_FILE = 'git-trace.jsonl';
const MAX_REPORTED = 5;
const WANTED_EVENT = /^\{"event":"(?:start|def_repo|cmd_name|child_start|exit)"/;
const SENDS_NOTHING = /^(?:--dry-run|--help|-[fquvd]*[nh][fquvd]*)$/;

const eventSchema = z.object({
  event: z.string(),
  /** Names the git process. */
  sid: z.string(),
  argv: z.optional(z.array(z.string())),
  worktree: z.optional(z.string()),
  name: z.optional(z.string()),
  child_class: z.optional(z.string()),
  code: z.optional(z.number()),
});

interface Push {
  /** From `push` on. */
  args: string[];
  worktree?: string;
  /** The command line by which git reached the remote, which holds its address. */
  transport?: string;
  /** Absent if git was killed. */
  exitCode?: number;
}

/** The variables that make git log its commands in a turn's folder. */
export function gitTraceVariables(folder: string): Environment {
  return { GIT_TRACE2_EVENT: join(folder, TRACE_FILE), GIT_TRACE2_EVENT_BRIEF: '1', GIT_TRACE2_EVENT_NESTING: '1' };
}

/** Journals the pushes of a turn that has ended, and removes its trace, which can be large. */
export async function noteActorPushes(launch: Launch, { id, n }: { id: string; n: number }): Promise<void> {
  const file = join(turnFolder(launch, id), TRACE_FILE);
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return;
  const all = await readPushes(file);
  const pushes = all.length > 0 ? all.filter(await belongsTo(launch.dir)) : [];
  const notices = new Map(pushes.map((push) => describe(launch, push)).map((notice) => [notice.text, notice]));
  const worstFirst = [...notices.values()].sort((a, b) => Number(b.kind === 'pushed') - Number(a.kind === 'pushed'));
  for (const [index, notice] of worstFirst.slice(0, MAX_REPORTED).entries())
    note(launch, { type: 'notice', n, ...notice, restore: null }, `${id}/push/${index}`);
  rmSync(file, { force: true });
}

function describe({ runId }: Launch, { args, exitCode }: Push): { kind: 'pushed' | 'push_failed'; text: string } {
  const typed = oneLine(commandLine('git', ...args.map((arg) => redactFor(runId, arg))), 200);
  if (exitCode) {
    const text = `The actor tried to push, with \`${typed}\`. Git reported an error, so some or all of it was not sent.`;
    return { kind: 'push_failed', text };
  }
  const outcome = exitCode === undefined ? 'It was cut off, and may have arrived.' : 'No revert takes that back.';
  return { kind: 'pushed', text: `The actor pushed, with \`${typed}\`. ${outcome}` };
}

async function readPushes(file: string): Promise<Push[]> {
  const running = new Map<string, Push>();
  const pushes: Push[] = [];
  for await (const line of createInterface({ input: createReadStream(file) })) {
    const { event, sid = '', argv = [], worktree, name, child_class = '', code } = parseEvent(line) ?? {};
    if (event === 'start' && argv.includes('push')) running.set(sid, { args: argv.slice(argv.indexOf('push')) });
    const push = running.get(sid);
    if (!push) continue;
    if (event === 'def_repo') push.worktree ??= worktree;
    // "git stash push" has another name.
    if (event === 'cmd_name' && name === 'push') pushes.push(push);
    if (event === 'child_start' && /^(?:transport\/|remote-)/.test(child_class)) push.transport = argv.join(' ');
    if (event === 'exit') push.exitCode = code;
  }
  // A push to "." only moves a local branch.
  return pushes.filter(
    ({ args, transport }) => !args.some((arg) => SENDS_NOTHING.test(arg)) && !transport?.endsWith(" '.'"),
  );
}

function parseEvent(line: string): z.infer<typeof eventSchema> | undefined {
  try {
    return WANTED_EVENT.test(line) ? eventSchema.parse(JSON.parse(line)) : undefined;
  } catch {
    // A process was killed as it wrote.
    return undefined;
  }
}

/**
 * A project's tests may push between scratch repositories. What counts is a push from the run's repository or a
 * submodule of it, or from any clone to one of its remotes.
 */
async function belongsTo(dir: string): Promise<(push: Push) => boolean> {
  const [worktrees, remotes] = await Promise.all([
    tryGit(dir, ['worktree', 'list', '--porcelain']),
    tryGit(dir, ['remote', '--verbose']),
  ]);
  const roots = fields(worktrees, '\n').flatMap((line) => /^worktree (.*)/.exec(line)?.[1] ?? []);
  const paths = fields(remotes, '\n').flatMap((line) => pathOf(/\t(.*) \(/.exec(line)?.[1] ?? '') || []);
  const isSubmodule = (folder: string): boolean =>
    within(folder, dir) && Boolean(statSync(join(folder, '.git'), { throwIfNoEntry: false })?.isFile());
  return ({ worktree, transport = '' }) => {
    if (worktree && (roots.includes(worktree) || isSubmodule(worktree))) return true;
    const target = /'(.*)'$/.exec(transport)?.[1] ?? transport.split(' ').at(-1) ?? '';
    return paths.includes(pathOf(target));
  };
}

/** What the HTTPS and the SSH address of one repository have in common. */
function pathOf(address: string): string {
  return address.replace(/^(?:\w+:\/\/[^/]*|[^/]*:)?\/*|(?:\/?\.git)?\/*$/g, '');
}
