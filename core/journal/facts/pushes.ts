import { commandLine } from '../../shell.ts';
import { oneLine, plural } from '../../text.ts';
import type { RunView } from '../view.ts';
import type { Need } from './needs.ts';
import { iterationWord } from './progress.ts';

/** The actor's pushes and attempts in iteration `n`. */
export function pushesIn({ notices }: RunView, n: number): string[] {
  return notices.flatMap((notice) =>
    notice.n === n && ['pushed', 'push_failed'].includes(notice.kind) ? notice.text : [],
  );
}

/** The loop cannot take a push back, so it stays until the user has seen it. */
export function pushNeed(view: RunView): Need[] {
  const since = Math.max(view.launchedAt, view.refreshedAt);
  const pushes = view.notices.filter(({ kind, at }) => kind === 'pushed' && at >= since);
  const last = pushes.at(-1);
  if (!last) return [];
  const earlier =
    pushes.length > 1 ? ` The report lists ${plural(pushes.length - 1, 'earlier push', 'earlier pushes')}.` : '';
  const text = `In ${iterationWord(view)} ${last.n}: ${oneLine(last.text, 300)}${earlier} Look at what the remote has now.`;
  if (view.stopped) return [{ kind: 'pushed', text, command: null }];
  return [{ kind: 'pushed', text: `${text} To dismiss this:`, command: commandLine('ouroboros', 'refresh', view.run) }];
}
