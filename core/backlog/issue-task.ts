import type { Nodes } from 'mdast';
import { unixText, visibleText } from '../config/clean-text.ts';
import { MAX_DEPTH, parseMarkdown } from '../report/parse-markdown.ts';
import { oneLine } from '../text.ts';
import type { Task } from './task.ts';

/** Unicode's tag characters spell ASCII that a model reads and a browser does not show. */
const TAGS = /[\u{e0000}-\u{e01ef}]/gu;
const COMMENT = /<!--.*?(?:-->|$)/gs;

/**
 * An issue as a task. Anyone may have written it, so it gives no check and no order, and loses the comments and
 * invisible characters that whoever labelled it did not see.
 */
export function taskOfIssue({
  number,
  url,
  title,
  body,
}: {
  number: number;
  url: string;
  title: string;
  body: string;
}): Task {
  return {
    id: `issue-${number}`,
    title: oneLine(visibleText(title).replace(TAGS, ''), 200),
    description: visibleText(withoutComments(unixText(body)))
      .replace(TAGS, '')
      .trim(),
    checks: [],
    after: [],
    done: false,
    issue: { number, url },
  };
}

/** In code, a comment is shown, and stays. */
function withoutComments(markdown: string): string {
  const tree = markdown.includes('<!--') ? parseMarkdown(markdown) : null;
  let text = '';
  let from = 0;
  for (const { position } of tree ? codeIn(tree, 0) : []) {
    const [start = from, end = from] = [position?.start.offset, position?.end.offset];
    const before = markdown.slice(from, start);
    // The code is itself inside a comment that is still open.
    if (before.lastIndexOf('<!--') > before.lastIndexOf('-->')) continue;
    text += before.replace(COMMENT, '') + markdown.slice(start, end);
    from = end;
  }
  return text + markdown.slice(from).replace(COMMENT, '');
}

function codeIn(node: Nodes, depth: number): Nodes[] {
  if (node.type === 'code' || node.type === 'inlineCode') return [node];
  return 'children' in node && depth < MAX_DEPTH ? node.children.flatMap((child) => codeIn(child, depth + 1)) : [];
}
