import { type Span, styled } from './output.ts';

/** The width to wrap at. A pipe gets whole lines, so that they can be searched. */
export function terminalWidth(): number {
  return (process.stdout.isTTY && process.stdout.columns) || Number.POSITIVE_INFINITY;
}

export function textOf(span: Span): string {
  return typeof span === 'string' ? span : span.text;
}

/** Breaks at spaces. A word longer than the width stays whole, since it may be a path or a URL. */
export function wrap(spans: Span[], width: number): Span[][] {
  const lines: Span[][] = [];
  let line: Span[] = [];
  let used = 0;
  for (const span of spans) {
    let text = '';
    for (const word of textOf(span).match(/ *[^ ]+| +$/g) ?? []) {
      const breaks = used > 0 && used + word.length > width && word.trim() !== '';
      if (breaks) {
        lines.push([...line, withText(span, text)]);
        [line, text, used] = [[], '', 0];
      }
      const piece = breaks ? word.trimStart() : word;
      text += piece;
      used += piece.length;
    }
    line.push(withText(span, text));
  }
  return [...lines, line];
}

/** Pads every cell but the last of its row to the width of its column. */
export function alignColumns(rows: Span[][]): Span[][] {
  const widths = (rows[0] ?? []).map((_, at) => Math.max(...rows.map((row) => textOf(row[at] ?? '').length)));
  return rows.map((row) =>
    row.map((cell, at) => (at === row.length - 1 ? cell : withText(cell, textOf(cell).padEnd((widths[at] ?? 0) + 2)))),
  );
}

/** The same style on other text. */
function withText(span: Span, text: string): Span {
  return typeof span === 'string' ? text : styled(span.style, text);
}
