import { prose, readLines } from '../../core/charter/lines.ts';
import { findSections, readHeadings, type Section } from '../../core/charter/sections.ts';

export type SectionName = Parameters<typeof findSections>[1];

/** A section's text, without comments. */
export function sectionText(charter: string, name: SectionName, file: string): string {
  return prose(sectionOf(charter, name, file)?.body ?? []);
}

/** A section's source lines, from the first non-empty one to the last. */
export function sectionSource(charter: string, name: SectionName, file: string): string {
  const span = spanOf(sectionOf(charter, name, file));
  return span
    ? charter
        .split('\n')
        .slice(span.first - 1, span.last)
        .join('\n')
    : '';
}

/** The charter with this body in that section, which is added if it is missing. The rest stays as it was written. */
export function withSection(charter: string, name: SectionName, body: string, file: string): string {
  const section = sectionOf(charter, name, file);
  if (!section) return `${charter.trimEnd()}\n\n## ${name}\n\n${body}\n`;
  const lines = charter.split('\n');
  const span = spanOf(section);
  if (span) {
    // "Mission: text" has the start of its body on the heading's own line.
    const heading = span.first === section.line ? [`## ${name}`, ''] : [];
    lines.splice(span.first - 1, span.last - span.first + 1, ...heading, body);
  } else {
    const isUnderlined = /^\s*(==+|--+)\s*$/.test(lines[section.line] ?? '');
    lines.splice(section.line + Number(isUnderlined), 0, '', body);
  }
  return lines.join('\n');
}

function spanOf(section: Section | undefined): { first: number; last: number } | null {
  const numbers = (section?.body ?? []).filter(({ text }) => text !== '').map(({ number }) => number);
  return numbers.length > 0 ? { first: Math.min(...numbers), last: Math.max(...numbers) } : null;
}

function sectionOf(charter: string, name: SectionName, file: string): Section | undefined {
  return findSections(readHeadings(readLines(charter, file)), name, file)[0];
}
