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

export function outcomeOf({ outcome }: Row): NonNullable<Row['outcome']> | 'unfinished' {
  return outcome ?? 'unfinished';
}

export function timeOf({ ms }: Row): number {
  return ms.actor + ms.checks + ms.critic + ms.scribe;
}
