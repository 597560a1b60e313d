import * as z from 'zod/mini';
import type { Config } from '../config/schema.ts';
import type { Trigger } from '../config/stored.ts';
import { openWord } from '../fields.ts';
import type { RunStatus } from '../journal/select.ts';
import type { RunView } from '../journal/view.ts';
import { oneLine } from '../text.ts';

/** Plain text, not yet truncated for a service. Only a `digest` is sent without sound. */
export const messageSchema = z.object({
  kind: openWord<Trigger | 'digest' | 'test'>(),
  title: z.string(),
  body: z.string(),
  /** The run's page, from `report.url`. */
  link: z.optional(z.string()),
});
export type Message = z.infer<typeof messageSchema>;

/** The inputs for deciding what to send. */
export interface AlertContext {
  view: RunView;
  status: RunStatus;
  settings: Config['report'];
  now: number;
  /** When the turn in flight last printed something. */
  lastOutputAt: number;
  /** Time since the watcher's last interruption, such as sleep or a reboot. */
  awakeMs: number;
}

/** The title names the run, since one phone may get alerts from several. */
export function messageAbout(
  view: RunView,
  kind: Message['kind'],
  headline: string,
  lines: (string | null)[],
): Message {
  const title = `${oneLine(view.repository, 40)}/${oneLine(view.run, 40)}: ${oneLine(headline, 80)}`;
  return { kind, title, body: lines.flatMap((line) => (line ? [oneLine(line, 600)] : [])).join('\n') };
}

/** The message, with a link to the run's page or to one iteration on it. */
export function linked(message: Message, { url }: AlertContext['settings'], n?: number): Message {
  return url ? { ...message, link: n ? `${url}#iteration=${n}` : url } : message;
}
