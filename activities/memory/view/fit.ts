import { clip } from '../../../core/text.ts';

export interface Section {
  heading: string;
  /** The most useful first. */
  items: string[];
  /** The full count, when `items` is truncated. */
  total?: number;
  /** Shown when there are no items. Without it, an empty section is left out. */
  empty?: string;
  /** How to see what was left out. */
  rest: string;
  /** Its relative share of the space when not everything fits. */
  weight: number;
}

/** Markdown of at most `maxChars`, in which no section crowds out another and each says what it left out. */
export function fitSections(lead: string, sections: Section[], maxChars: number): string {
  const shares = sections
    .filter(({ items, empty }) => items.length > 0 || empty)
    .map((section) => ({ section, shown: [] as string[], used: 0 }));
  const text = (): string =>
    `${[lead, ...shares.map(({ section, shown }) => format(section, shown))].filter(Boolean).join('\n\n')}\n`;
  let room = maxChars - text().length;
  const longest = Math.max(80, Math.floor(room / shares.length));
  const waiting = new Set(shares);
  while (waiting.size > 0) {
    const share = [...waiting].reduce((a, b) => (b.used / b.section.weight < a.used / a.section.weight ? b : a));
    const item = clip(share.section.items[share.shown.length] ?? '', longest - 1);
    if (!item || item.length >= room) {
      waiting.delete(share);
      continue;
    }
    share.shown.push(item);
    share.used += item.length + 1;
    room -= item.length + 1;
  }
  return text().slice(0, maxChars);
}

function format({ heading, items, total = items.length, empty, rest }: Section, shown: string[]): string {
  const left = total - shown.length;
  const lines = left > 0 ? [...shown, `- … ${left} more: ${rest}`] : shown;
  return `## ${heading}\n\n${lines.join('\n') || empty}`;
}
