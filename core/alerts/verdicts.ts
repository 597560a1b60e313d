import { criteriaTally, verdictOf } from '../journal/facts/progress.ts';
import type { IterationView, RunView } from '../journal/view.ts';
import { type Message, messageAbout } from './message.ts';

const HEADLINES = { stuck: 'stuck', looping: 'looping', reject: 'work rejected', done_accepted: 'goal met' };

/** The alerts for an iteration's ruling. The loop detector can report looping that the critic missed. */
export function verdictAlerts(view: RunView, iteration: IterationView): Message[] {
  const { n, critic, ruled } = iteration;
  const loops = view.notices.filter((notice) => notice.n === n && notice.kind === 'looping').map(({ text }) => text);
  // The evidence comes first, since it may have overruled the critic.
  const why = [...(ruled?.reasons ?? []), critic?.reason ? `Critic: ${critic.reason}` : null];
  return (Object.keys(HEADLINES) as (keyof typeof HEADLINES)[]).flatMap((kind) => {
    const lines = [...(kind === verdictOf(iteration) ? why : []), ...(kind === 'looping' ? loops : [])];
    if (lines.length === 0) return [];
    return [messageAbout(view, kind, `${HEADLINES[kind]} at #${n}`, [...new Set(lines), criteriaTally(view)])];
  });
}
