import type { Nodes } from 'mdast';
import { DEEPEST, parseMarkdown } from '../parse-markdown.ts';

/** The prose of the scribe's Markdown, without its markup. Its tables and code blocks are for the run's page. */
export function plainParagraphs(markdown: string): string[] {
  const tree = parseMarkdown(markdown);
  return (tree ? paragraphsOf(tree, 0) : markdown.split('\n\n')).filter((paragraph) => paragraph.trim() !== '');
}

function paragraphsOf(node: Nodes, depth: number): string[] {
  if (node.type === 'paragraph' || node.type === 'html' || depth > DEEPEST) return [wordsOf(node, depth)];
  return 'children' in node ? node.children.flatMap((child) => paragraphsOf(child, depth + 1)) : [];
}

function wordsOf(node: Nodes, depth: number): string {
  if (depth > DEEPEST) return '…';
  if (node.type === 'inlineCode') return `\`${node.value}\``;
  if ('value' in node) return node.value;
  return 'children' in node ? node.children.map((child) => wordsOf(child, depth + 1)).join('') : ' ';
}
