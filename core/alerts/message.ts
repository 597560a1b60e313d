import type { Config } from '../config/schema.ts';
import type { RunStatus } from '../journal/select.ts';
import type { RunView } from '../journal/view.ts';
import { oneLine } from '../text.ts';

type Trigger = Config['report']['on'][number];

/** Plain text, not yet cut to any service's size. A `digest` is the one kind that should not make a sound. */
export interface Message {
  kind: Trigger | 'digest' | 'test';
  title: string;
  body: string;
}

/** All that is known when deciding what to send. */
export interface AlertContext {
  view: RunView;
  status: RunStatus;
  settings: Config['report'];
  now: number;
  /** When the turn in flight last printed something. */
  heardAt: number;
  /** How long the watcher has been looking without a break, such as sleep or a reboot. */
  awakeMs: number;
}

/** The title says which run it is about, since one phone may hear from several. */
export function messageAbout(
  view: RunView,
  kind: Message['kind'],
  headline: string,
  lines: (string | null)[],
): Message {
  const title = `${oneLine(view.repository, 40)}/${oneLine(view.run, 40)}: ${oneLine(headline, 80)}`;
  return { kind, title, body: lines.flatMap((line) => (line ? [oneLine(line, 600)] : [])).join('\n') };
}
