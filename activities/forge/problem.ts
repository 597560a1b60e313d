import type { ForgeProblem } from '../../core/forge/state.ts';

/** Why a pull request cannot be brought up to date now. The message is for the user, in whole sentences. */
export class ForgeError extends Error {
  readonly kind: ForgeProblem['kind'];
  /** The HTTP status, if the forge answered. */
  readonly status: number | null;
  /** When a rate limit ends. */
  readonly until: number | null;

  constructor(kind: ForgeProblem['kind'], message: string, details: { status?: number; until?: number } = {}) {
    super(message);
    this.kind = kind;
    this.status = details.status ?? null;
    this.until = details.until ?? null;
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof ForgeError && statuses.includes(error.status ?? 0);
}
