import { plural } from '../text.ts';
import type { Refusal } from './refusal.ts';

export function describeRefusal({ kind, target, count }: Refusal): string {
  return `${kind === 'network' ? 'Connecting to' : 'Writing'} ${target}${count > 1 ? ` (${plural(count, 'time')})` : ''}`;
}

/** The line of config that would allow it. `current` is what that key holds now, and must keep. It may replace `sandbox: true`. */
export function allowingLine({ kind, entry }: Refusal, current: string[]): string | null {
  if (entry === null) return null;
  const items = [...new Set([...current, entry])].map((item) =>
    /^[\w/][\w./:-]*$/.test(item) ? item : JSON.stringify(item),
  );
  return `sandbox: { enabled: true, ${kind}: [${items.join(', ')}] }`;
}
