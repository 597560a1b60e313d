import type { CriticAnswer, ScribeAnswer, Verdict } from '../answers.ts';
import type { Agent, Role } from '../chain.ts';
import type { Block, Observation } from '../limits/board.ts';
import type { CheckResult } from '../loop/check-state.ts';
import type { Finding } from '../loop/finding.ts';
import type { IterationOutcome } from '../loop/iteration-outcome.ts';
import type { Opinion, Ruling } from '../loop/ruling.ts';
import type { Outcome } from '../outcome.ts';
import type { Control } from '../run/control.ts';
import type { Stops } from '../run/policy.ts';
import type { StopReason } from '../run/stop.ts';

export const JOURNAL_VERSION = 1;

/** One line of the journal. A step that is repeated writes no second event with the same `key`. */
export type JournalLine = JournalEvent & { v: number; at: number; key?: string };

export type LineOf<Type> = Extract<JournalLine, { type: Type }>;

/** `n` is an iteration's number. Readers pass over types and fields that they do not know. */
export type JournalEvent =
  | ({ type: 'launched' } & Launched & Settings)
  | ({ type: 'settings' } & Settings)
  | { type: 'charter'; title: string; mission: string; criteria: CriterionEntry[] }
  | { type: 'moved'; checkout: string; branch: string }
  | { type: 'iteration_started'; n: number }
  | { type: 'steered'; n: number; ids: string[] }
  | ({ type: 'turn_started'; n: number } & TurnStart)
  | ({ type: 'turn_ended'; n: number; id: string } & TurnEnd)
  | { type: 'blocks'; blocks: Block[] }
  | { type: 'work'; n: number; work: WorkEntry }
  | { type: 'checking' }
  | { type: 'checked'; n: number; baseline: boolean; checks: CheckEntry[]; metric: MetricEntry | null }
  | { type: 'judged'; n: number; by: Opinion['by']; answer: CriticAnswer }
  | ({ type: 'ruled'; n: number } & Ruled)
  | ({ type: 'recorded'; n: number } & Recorded)
  | { type: 'iteration_ended'; n: number; outcome?: IterationOutcome; did?: string }
  | { type: 'iteration_dropped'; n: number }
  | { type: 'waiting'; until: number; reason: WaitReason }
  | { type: 'paused' }
  | { type: 'control'; id: string; kind: Control['kind']; text?: string }
  | ({ type: 'notice' } & Notice)
  | { type: 'slept'; ms: number }
  | { type: 'fault'; step: string; message: string }
  | { type: 'stopped'; reason: StopReason };

export interface Launched {
  launch: string;
  run: string;
  flow: string;
  /** The folder that the agents work in. */
  checkout: string;
  repository: string;
  owner: string;
  host: string;
  /** Both `null` for a flow that does not commit. `base` is the commit at which the branch began. */
  branch: string | null;
  base: string | null;
  /** A pool's worker pushes the branch to `repository`, and its own clone does not last. */
  pushed?: boolean;
  temporal: { address: string; namespace: string; workflowId: string; uiUrl: string | null };
}

export interface Settings {
  chains: Record<Role, Agent[]>;
  stops: Stops;
  /** Which way the metric should move. */
  metricGoal: 'max' | 'min' | null;
}

export interface CriterionEntry {
  id: string;
  text: string;
  met: boolean;
  checked: boolean;
}

export interface TurnStart {
  /** The turn's folder, below the run's `turns/`: `<launch>/<n>-<role>-<call>/<try>`. */
  id: string;
  role: Role;
  agent: Agent;
  promptChars: number;
  /** The session that it continues. */
  resumes: string | null;
}

export interface TurnEnd
  extends Pick<Outcome, 'session' | 'outputTokens' | 'sessionOutputTokens' | 'requests' | 'costUsd'> {
  /** `lost`: its supervisor died. `cut`: it was ended from outside. `stale`: its session could not go on. */
  ending: Outcome['kind'] | 'lost' | 'cut' | 'stale';
  detail: string;
  silent: boolean;
  /** Time awake, and time asleep. */
  ms: number;
  asleepMs: number;
  observation: Observation;
}

/** An iteration's own change: the commits after `from`, up to `commit`. */
export interface WorkEntry {
  from: string;
  commit: string;
  files: string[];
  fileCount: number;
  insertions: number;
  deletions: number;
  product: boolean;
  productTree: string;
  patchId: string | null;
}

export interface CheckEntry extends CheckResult {
  name: string;
  ms: number;
  /** The end of its output, when it did not pass. */
  output: string;
}

export interface MetricEntry {
  id: string;
  values: number[];
}

export interface Ruled {
  /** `null` when the run stopped before any critic had spoken. */
  verdict: Verdict | null;
  action: Ruling['action'];
  findings: Finding[];
  /** The findings in words. */
  reasons: string[];
  outcome: IterationOutcome;
  /** Earlier iterations, held until now, that share this one's fate. */
  alongWith: number[];
  /** The command that brings reverted work back. */
  restore: string | null;
  criteria: { id: string; met: boolean; evidence: string }[];
  foldDue: boolean;
}

export interface Recorded extends Pick<ScribeAnswer, 'title' | 'summary' | 'figures'> {
  record: string;
  by: 'agent' | 'rules';
  fold: { id: string; folded: string[] } | null;
}

export type WaitReason = Block['reason'] | 'idle' | 'backoff' | 'rest';

/** Something that the user may want to know of, in a sentence. */
export interface Notice {
  kind:
    | 'person_edit'
    | 'restored'
    | 'charter_edit'
    | 'undone'
    | 'repaired'
    | 'left_out'
    | 'moved'
    | 'weakened_tests'
    | 'secret'
    | 'looping'
    | 'escalated'
    | 'bad_answer'
    | 'refused';
  n: number;
  text: string;
  /** The command that brings back what was set aside. */
  restore: string | null;
}
