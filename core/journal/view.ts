import type { CriticAnswer, ScribeAnswer } from '../answers.ts';
import type { Role } from '../chain.ts';
import type { Block, UsageReading } from '../limits/board.ts';
import type { IterationOutcome } from '../loop/iteration-outcome.ts';
import type { Opinion } from '../loop/ruling.ts';
import type { StopReason } from '../run/stop.ts';
import type {
  CheckEntry,
  CriterionEntry,
  Launched,
  MetricEntry,
  Notice,
  Ruled,
  Settings,
  TurnEnd,
  TurnStart,
  WaitReason,
  WorkEntry,
} from './events.ts';

/** The one reduction of a run's journal, over all its launches. Plain data. */
export interface RunView extends Launched, Settings {
  firstLaunchedAt: number;
  launchedAt: number;
  lastEventAt: number;
  /** Time from launch to stop, summed over the earlier launches. */
  earlierMs: number;
  goal: { title: string; mission: string };
  criteria: CriterionView[];
  stage: { name: Role | 'orient' | 'checks' | 'record'; since: number } | null;
  /** The turn that is running. It is also in its iteration's list. */
  turn: TurnView | null;
  waiting: Wait | null;
  /** `asked` until the iteration in flight has ended. */
  pause: 'asked' | 'paused' | null;
  stopping: boolean;
  stopped: { at: number; reason: StopReason } | null;
  /** A step that keeps failing. Any progress clears it. */
  fault: { step: string; message: string; since: number; count: number } | null;
  /** Oldest first. The last may be in flight. */
  iterations: IterationView[];
  /** How many earlier iterations a snapshot leaves out. */
  omitted: number;
  /** The latest baseline of the checks, and the first of the metric. The latest was taken as iteration `n` began. */
  baseline: { checks: CheckEntry[]; metric: MetricEntry | null; latest: { n: number; metric: MetricEntry | null } };
  blocks: (Block & { detail: string })[];
  refreshedAt: number;
  /** `share` is how much of the window was used while this run watched it, over all its resets. */
  usage: (UsageReading & { share: number })[];
  outputTokens: number;
  /** `null` while no harness has reported a cost. */
  costUsd: number | null;
  asleepMs: number;
  waits: Wait[];
  notices: (Notice & { at: number })[];
  /** `n` is the iteration whose actor got the message, or `null` while it waits for one. */
  steering: { id: string; at: number; text: string; n: number | null }[];
  /** An edit to the charter file has been set aside, and not adopted. */
  charterEdited: boolean;
  summary: string;
  figures: ScribeAnswer['figures'];
}

export interface CriterionView extends CriterionEntry {
  /** The iteration that met it; `null` if it is open, or was met from the start. */
  metIn: number | null;
  evidence: string;
}

/** `until` is the planned end while it lasts, and the true end afterwards. `after` is the last iteration to end before it. */
export interface Wait {
  reason: WaitReason;
  since: number;
  until: number;
  after: number;
}

export interface TurnView extends TurnStart {
  n: number;
  startedAt: number;
  end: TurnEnd | null;
}

export interface IterationView {
  n: number;
  launch: string;
  startedAt: number;
  endedAt: number | null;
  /** Every try of every role, in order. */
  turns: TurnView[];
  work: WorkEntry | null;
  checks: CheckEntry[];
  metric: MetricEntry | null;
  critic: (CriticAnswer & { by: Opinion['by'] }) | null;
  ruled: Ruled | null;
  /** It changes from `held` when a later critic passes or rejects the work. */
  outcome: IterationOutcome | null;
  /** What happened, in a line: the critic's words, else the record's title or a round's last words. */
  did: string;
  record: { id: string; title: string; by: 'agent' | 'rules'; folded: boolean } | null;
  /** The fold that was written with its record. */
  fold: string | null;
}
