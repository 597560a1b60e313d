import type { Root } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmTableFromMarkdown } from 'mdast-util-gfm-table';
import { gfmTable } from 'micromark-extension-gfm-table';

/** Nesting is unbounded, so code that walks the tree stops at this depth. */
export const MAX_DEPTH = 24;

/** An agent's Markdown, with tables. `null` when it nests so deep that the parser runs out of stack. */
export function parseMarkdown(text: string): Root | null {
  try {
    return fromMarkdown(text, { extensions: [gfmTable()], mdastExtensions: [gfmTableFromMarkdown()] });
  } catch {
    return null;
  }
}
