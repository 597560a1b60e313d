import type { Row } from '../../data.ts';

const MOMENT = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});

export function moment(at: number): string {
  return MOMENT.format(at);
}

/** Kept work whose branch was deleted is not shown as kept. */
export function outcomeOf({ outcome, deleted }: Row): NonNullable<Row['outcome']> | 'unfinished' | 'old branch' {
  return deleted ? 'old branch' : (outcome ?? 'unfinished');
}

export function timeOf({ ms }: Row): number {
  return ms.actor + ms.checks + ms.critic + ms.scribe;
}
