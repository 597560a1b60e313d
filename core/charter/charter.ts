export const EXHAUSTION_POLICIES = ['creative', 'maintain', 'report_done'] as const;
/** What the run does once every criterion is met. */
export type Exhaustion = (typeof EXHAUSTION_POLICIES)[number];

/** A charter travels whole in one Temporal signal, and in every prompt. */
export const MAX_CHARTER_BYTES: number = 256 * 1024;

/** A statement that must be true before the run is done. */
export interface Criterion {
  id: string;
  /** On one line, without its check: re-wrapping it or changing its bullet leaves this the same. */
  text: string;
  /** The user already accepts it as met. */
  ticked: boolean;
  /** A shell command that exits 0 when the criterion is met. `timeout` is `null` if the charter gives none. */
  check: { run: string; timeout: number | null } | null;
  line: number;
}

export interface Charter {
  /** The whole charter as written, with LF line ends and no byte order mark. */
  text: string;
  title: string;
  mission: string;
  /** Empty for an open-ended run. */
  criteria: Criterion[];
  ladder: string;
  exhaustion: Exhaustion;
}
