import type { Graph } from '../../activities/memory/graph.ts';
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
}

export interface Archive {
  details: Record<number, Detail>;
  records: Record<string, Text>;
  diffs: Record<number, Text>;
  /** What was left out to keep the file small, in a sentence. */
  note: string | null;
}

/** Why something cannot be shown, in a sentence. */
export interface Missing {
  missing: string;
}

export type Text = { text: string } | Missing;

export type Figure = { path: string; caption: string } & ({ url: string } | Missing);

/** The page has no clock: its times freeze in a saved page, and when the server is gone. */
export interface Now {
  at: number;
  status: RunStatus;
  elapsedMs: number;
  headline: string;
  stage: NonNullable<RunView['stage']>['name'] | null;
  /** Who is working, and for how long. */
  turn: string | null;
  /** The end of a wait. */
  until: number | null;
  stoppedAt: number | null;
  tools: string[];
}

type Facts = 'run' | 'flow' | 'branch' | 'goal' | 'summary' | 'criteria';
type Spending = 'outputTokens' | 'costUsd' | 'launchedAt' | 'earlierMs' | 'stops';

export interface Overview extends Pick<RunView, Facts | Spending> {
  /** The machine that the run is on, when it is not this one. */
  elsewhere: string | null;
  /** `url` is a web address, once there is one. */
  pullRequest: { url: string | null; words: string } | null;
  /** Whether the flow has a critic and a memory. */
  judged: boolean;
  /** `stop.max_usage` guards the `long` windows. */
  usage: (Omit<RunView['usage'][number], 'account'> & { long: boolean })[];
  verdict: { n: number; verdict: Verdict; reason: string; next: string } | null;
  needs: Item[];
  problems: Item[];
  /** Questions that the critic answered, and the loop's notices; newest first. */
  decisions: Item[];
}

/** An entry of a list. `n` is the iteration that it is about. */
export interface Item {
  title: string;
  mark?: 'met' | 'open' | 'blocked' | 'broken' | 'held';
  text?: string;
  command?: string | null;
  until?: number;
  n?: number;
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
  metric: number | null;
}

export interface Detail {
  critic: Pick<NonNullable<IterationView['critic']>, 'by' | 'reason' | 'reply' | 'question' | 'decision'> | null;
  /** What the loop itself found. */
  findings: string[];
  restore: string | null;
  turns: { role: Role; agent: string; ms: number; tokens: number; ending: Ending; detail: string }[];
  checks: Pick<CheckEntry, 'name' | 'status' | 'output' | 'control' | 'flaky'>[];
  work: Pick<WorkEntry, 'commit' | 'fileCount' | 'insertions' | 'deletions'> | null;
}

type Ending = NonNullable<TurnView['end']>['ending'] | 'running';
