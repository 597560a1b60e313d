import { clipMiddle, oneLine, printable } from '../../../core/text.ts';

/** Makes an agent's text safe inside a `##` section: it cannot start another or leave a fence open. */
export function prose(text: string, max: number): string {
  const safe = clipMiddle(lines(text), max).replace(/^##(?!#)/gm, '###');
  return (safe.match(/^```/gm)?.length ?? 0) % 2 ? `${safe}\n\`\`\`` : safe;
}

/** Printable text whose lines end in LF alone. */
export function lines(text: string): string {
  return printable(text.replace(/\r\n?|[\u2028\u2029]/g, '\n')).trim();
}

export function formatSections(sections: Record<string, string>): string {
  return Object.entries(sections)
    .map(([heading, text]) => `## ${heading}\n\n${text}\n`)
    .join('\n');
}

/** Splits at a section's heading. The last one counts, since an earlier one may be quoted text. */
export function splitAt(body: string, heading: string): [before: string, after: string] {
  const line = `\n## ${heading}\n`;
  const at = `\n${body}`.lastIndexOf(line);
  return at < 0 ? [body, ''] : [body.slice(0, at), body.slice(at + line.length - 1)];
}

/** Quotes untrusted text for a message. */
export function quote(text: string): string {
  return `"${oneLine(text, 90)}"`;
}
