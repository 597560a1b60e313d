import { messageOf } from '../../../core/errors.ts';
import { END_SIGNAL } from '../spec.ts';
import type { Ending } from './ending.ts';

/** The first thing that ends the turn from outside its normal course. */
export interface Interruption {
  ending: Promise<Ending>;
  /** Also true when the signal came just after the agent died of the same shutdown. */
  shuttingDown(): boolean;
}

/** Catches what would otherwise kill the supervisor and leave its agent running: signals, and its own bugs. */
export function listenForInterruption(): Interruption {
  let shuttingDown = false;
  const ending = new Promise<Ending>((resolve) => {
    process.on(END_SIGNAL, () => resolve({ kind: 'cutShort' }));
    process.on('uncaughtException', (error) => resolve(brokenBy(error)));
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) {
      process.on(signal, () => {
        shuttingDown = true;
        resolve({ kind: 'abandoned' });
      });
    }
  });
  return { ending, shuttingDown: () => shuttingDown };
}

export function brokenBy(error: unknown): Ending {
  const detail = `The turn's supervisor failed: ${messageOf(error)}`;
  return { kind: 'failed', failure: { kind: 'error', cause: 'other', detail } };
}
