import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmTableFromMarkdown } from 'mdast-util-gfm-table';
import { gfmTable } from 'micromark-extension-gfm-table';

/** The prose of the scribe's Markdown, without its markup. Its tables and code blocks are for the run's page. */
export function plainParagraphs(markdown: string): string[] {
  const tree = fromMarkdown(markdown, { extensions: [gfmTable()], mdastExtensions: [gfmTableFromMarkdown()] });
  return paragraphsOf(tree).filter((paragraph) => paragraph.trim() !== '');
}

function paragraphsOf(node: Nodes): string[] {
  if (node.type === 'paragraph' || node.type === 'html') return [wordsOf(node)];
  return 'children' in node ? node.children.flatMap(paragraphsOf) : [];
}

function wordsOf(node: Nodes): string {
  if (node.type === 'inlineCode') return `\`${node.value}\``;
  if ('value' in node) return node.value;
  return 'children' in node ? node.children.map(wordsOf).join('') : ' ';
}
