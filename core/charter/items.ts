import type { Line } from './lines.ts';

/** The start of a list item. */
export interface Marker {
  box: 'open' | 'ticked' | null;
  /** What follows the bullet and the box. */
  text: string;
}

export interface Item extends Marker {
  line: Line;
  /** Its wrapped lines and all that is nested in it. */
  body: Line[];
}

const BULLET = /^(?:(?:[-*+–—]|\(?\d{1,3}[.)])(?:\s+|$|(?=\[.?\]))|[•◦▪‣●・]\s*)/u;
const BOX = /^(?:\\?\[\s?([xX✓✔×хХ~/-]?)\s?\\?\](?!\()|([☐⬜☑☒✅]))\ufe0f?\s*/u;
const RULE = /^([-*_=])(?: *\1){2,}$/;

export function markerOf({ text, code }: Line): Marker | null {
  if (code || RULE.test(text)) return null;
  const bullet = BULLET.exec(text)?.[0] ?? '';
  const [box = '', inside = '', symbol = ''] = BOX.exec(text.slice(bullet.length)) ?? [];
  if (!bullet && !box) return null;
  const state = /[xX✓✔×хХ☑☒✅]/u.test(inside + symbol) ? 'ticked' : 'open';
  return { box: box ? state : null, text: text.slice(bullet.length + box.length) };
}

/** The outermost list items. A line belongs to one if it is indented under it or directly follows it. */
export function topItems(lines: Line[]): Item[] {
  const items: Item[] = [];
  let open: Item | null = null;
  let afterGap = false;
  for (const line of lines) {
    const marker = markerOf(line);
    const depth: number = open ? line.indent - open.line.indent : 0;
    if (marker && depth < 2) {
      open = { ...marker, line, body: [] };
      items.push(open);
    } else if (depth > 0 || line.text === '' || line.code === 'inside' || (!afterGap && !endsList(line))) {
      open?.body.push(line);
    } else {
      open = null;
    }
    afterGap = line.text === '' && !line.code;
  }
  return items;
}

function endsList({ text, code }: Line): boolean {
  return !code && (/^#{1,6} |^\*\*[^*]+\*\*:?$|^<\/?\w+>$/.test(text) || RULE.test(text));
}
