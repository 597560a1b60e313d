import type { Root } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmTableFromMarkdown } from 'mdast-util-gfm-table';
import { gfmTable } from 'micromark-extension-gfm-table';

/** Nesting can be as deep as the text is long, so whatever walks the tree stops here. */
export const DEEPEST = 24;

/** An agent's Markdown, with tables. `null` when it nests so deep that the parser runs out of stack. */
export function parseMarkdown(text: string): Root | null {
  try {
    return fromMarkdown(text, { extensions: [gfmTable()], mdastExtensions: [gfmTableFromMarkdown()] });
  } catch {
    return null;
  }
}
