import type { Graph } from '../../activities/memory/graph.ts';
import type { Preview } from '../../activities/workspace/land/preview.ts';
import type { TaskState, TaskView } from '../../core/backlog/state.ts';
import type { Role } from '../../core/chain.ts';
import type { CheckEntry, WorkEntry } from '../../core/journal/events.ts';
import type { RunStatus } from '../../core/journal/select.ts';
import type { IterationView, RunView, TurnView, Wait } from '../../core/journal/view.ts';
import type { IterationOutcome } from '../../core/loop/iteration-outcome.ts';
import type { Verdict } from '../../core/loop/verdict.ts';

/** The page's data. The parts change at different rates, and a live page is sent only the changed ones. */
export interface Parts {
  now: Now;
  overview: Overview;
  history: History;
  tasks: Tasks;
  memory: Graph | Missing;
  figures: Figure[];
}

/** `tags` name the version of each part. */
export interface Update {
  tags: string[];
  parts: Partial<Parts>;
}

/** The data embedded in the document. A saved page has an archive instead of a server. */
export interface Boot extends Update {
  parts: Parts;
  archive: Archive | null;
  /** `null` when the page needs no token. `read` is the token that only reads; `control`: it was started with `--control`. */
  access: { read: string; control: boolean } | null;
}

export interface Archive {
  details: Record<number, Detail>;
  records: Record<string, Text>;
  diffs: Record<number, Diff | Missing>;
  change: WholeChange | Missing;
  /** The runs of a backlog's tasks, by id. */
  tasks: Record<string, { parts: Parts; archive: Archive }>;
  /** What was left out to keep the file small, in a sentence. */
  note: string | null;
}

/** Why something cannot be shown, in a sentence. */
export interface Missing {
  missing: string;
}

export type Text = { text: string } | Missing;

export interface Diff {
  files: FileDiff[];
  /** How many more files there are than can be listed. */
  omitted: number;
}

export interface FileDiff {
  /** Asks the server for all of this file. The files in a submodule share its index. */
  index: number;
  path: string;
  renamedFrom: string | null;
  status: 'added' | 'deleted' | 'renamed' | 'modified';
  /** What the lines do not show: that it is binary, a link, or has become executable. */
  note: string | null;
  insertions: number;
  deletions: number;
  hunks: Hunk[];
  /** `hunks` has only the start. */
  cut: boolean;
}

/** Each line begins with its sign, as in a patch. */
export interface Hunk {
  oldStart: number;
  newStart: number;
  lines: string[];
}

/** All that `land` would put on the base. */
export interface WholeChange extends Diff, Omit<Preview, 'span'> {
  /** How to take it: through its pull requests if it has any, or else with `command` alone. */
  advice: string;
  command: string | null;
}

export type Figure = { path: string; caption: string } & ({ url: string } | Missing);

/** The page has no clock: its times freeze in a saved page, and when the server is gone. */
export interface Now {
  at: number;
  status: RunStatus;
  elapsedMs: number;
  headline: string;
  /** A pause has been asked for, or is in force. */
  pausing: boolean;
  stopping: boolean;
  stage: NonNullable<RunView['stage']>['name'] | null;
  /** Who is working, and for how long. */
  turn: string | null;
  /** What happens next, in sentences, and when if that is known. */
  next: { text: string; at: number | null } | null;
  /** The conditions other than time that will end the run. Each follows "stops". */
  stops: string[];
  stoppedAt: number | null;
  tools: string[];
}

type Facts = 'run' | 'flow' | 'branch' | 'goal' | 'summary' | 'criteria';
type Spending = 'outputTokens' | 'costUsd' | 'launchedAt' | 'earlierMs' | 'stops';

export interface Overview extends Pick<RunView, Facts | Spending> {
  /** The machine that the run is on, when it is not this one. */
  elsewhere: string | null;
  /** Where its commands are to be typed. */
  folder: string;
  /** `url` is a web address, once there is one. */
  pullRequest: { url: string | null; words: string } | null;
  /** Whether the flow has a critic and a memory. */
  judged: boolean;
  /** Its iterations are the tasks that have arrived or failed. */
  backlog: boolean;
  /** `stop.max_usage` guards the `long` windows. */
  usage: (Omit<RunView['usage'][number], 'account'> & { long: boolean })[];
  verdict: { n: number; verdict: Verdict; reason: string; next: string } | null;
  needs: Item[];
  problems: Item[];
  jobs: Item[];
  /** Each list is newest first. Questions that the critic answered. */
  decisions: Item[];
  /** The user's own messages and undos, with what became of each. */
  steering: Item[];
  /** What the loop set aside or repaired, and its other notices. */
  notes: Item[];
}

/** An entry of a list. `n` is the iteration that it is about. */
export interface Item {
  title: string;
  mark?: 'met' | 'open' | 'blocked' | 'broken' | 'held' | 'superseded' | 'running' | 'passed' | 'failed';
  /** The id of the claim that it is. */
  claim?: string;
  /** The task whose iteration `n` is. */
  task?: string;
  text?: string;
  /** The end of a job's log. */
  output?: string;
  command?: string | null;
  until?: number;
  n?: number;
}

/** `counts` is `null` for a run that is no backlog. */
export interface Tasks {
  rows: TaskRow[];
  counts: Record<TaskState, number> | null;
}

export interface TaskRow extends Pick<TaskView, 'id' | 'title' | 'state' | 'stage' | 'startedAt' | 'endedAt' | 'n'> {
  detail: string;
  needsYou: boolean;
  /** Its issue and its pull request. `words` follow the label, and `url` is a web address if there is one. */
  links: { label: string; url: string | null; words: string }[];
  /** It has a run. */
  started: boolean;
}

export interface History {
  rows: Row[];
  /** Earlier iterations, which a snapshot leaves out. */
  omitted: number;
  waits: Wait[];
  metric: { goal: 'max' | 'min'; from: number; to: number; percent: number } | null;
}

/** An iteration in brief. Its text is cut short; `Detail` has the whole. */
export interface Row {
  n: number;
  startedAt: number;
  /** `null` while it is in flight. */
  outcome: IterationOutcome | null;
  ended: boolean;
  verdict: Verdict | null;
  did: string;
  reason: string;
  next: string;
  ms: Record<Role | 'checks', number>;
  record: string | null;
  fold: string | null;
  /** Its work was on a branch that has since been deleted. */
  deleted: boolean;
  /** In a backlog, the task that it brought in, or whose failure it recorded. */
  task?: string;
  metric: number | null;
}

export interface Detail {
  critic: Pick<NonNullable<IterationView['critic']>, 'by' | 'reason' | 'reply' | 'question' | 'decision'> | null;
  /** All of the row's `reason`, if that is cut short. */
  reason?: string;
  /** What the loop itself found. */
  findings: string[];
  restore: string | null;
  turns: { role: Role; agent: string; ms: number; tokens: number; ending: Ending; detail: string }[];
  checks: Pick<CheckEntry, 'name' | 'status' | 'output' | 'control' | 'flaky'>[];
  work: Pick<WorkEntry, 'commit' | 'files'> | null;
  recordTitle: string;
  /** The iterations that undoing it would revert. Only a live page is told, and only if it can be undone. */
  undoes?: number[];
}

type Ending = NonNullable<TurnView['end']>['ending'] | 'running';

/** What a button of `view --control` asks for. */
export type Action =
  | { kind: 'pause' | 'resume' | 'refresh' | 'stop' | 'stop_now' }
  | { kind: 'steer'; text: string }
  | { kind: 'overrule' | 'undo'; n: number; text: string };
