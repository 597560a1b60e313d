/** @jsxImportSource preact */
import type { Nodes, Table } from 'mdast';
import { type ComponentChildren, h, type VNode } from 'preact';
import { useContext, useMemo } from 'preact/hooks';
import { MAX_DEPTH, parseMarkdown } from '../../../../core/report/parse-markdown.ts';
import { PageContext } from '../context.ts';
import { Link } from '../link.tsx';

/** An agent's Markdown. HTML stays text, an image shows its alt text, and only http(s) links are linked. */
export function Markdown({ text }: { text: string }): VNode {
  const content = useMemo(() => {
    const tree = parseMarkdown(text);
    return tree ? draw(tree, 0) : <pre>{text}</pre>;
  }, [text]);
  return <div class="prose">{content}</div>;
}

/** A line in which only `code` is marked up. */
export function InlineText({ text }: { text: string }): VNode {
  return (
    <>
      {text
        .split(/`([^`\n]+)`/)
        .map((part, index) => (index % 2 ? <code key={index}>{part}</code> : withRecords(part)))}
    </>
  );
}

const RECORD_ID = /(?<![\w-])(r-\d{4,})(?![\w-])/;

function withRecords(text: string): ComponentChildren {
  return text.split(RECORD_ID).map((part, index) => (index % 2 ? <RecordLink key={index} id={part} /> : part));
}

/** Text, unless the memory has that record. */
export function RecordLink({ id }: { id: string }): ComponentChildren {
  return useContext(PageContext).records.has(id) ? <Link to={{ record: id }}>{id}</Link> : id;
}

const TAGS: Partial<Record<Nodes['type'], string>> = {
  paragraph: 'p',
  heading: 'h4',
  emphasis: 'em',
  strong: 'strong',
  blockquote: 'blockquote',
  listItem: 'li',
  inlineCode: 'code',
  code: 'pre',
  break: 'br',
  thematicBreak: 'hr',
};

function draw(node: Nodes, depth: number): ComponentChildren {
  if (depth > MAX_DEPTH) return '…';
  if (node.type === 'text') return withRecords(node.value);
  if (node.type === 'table') return drawTable(node, depth);
  if (node.type === 'image' || node.type === 'imageReference') return node.alt;
  const inside =
    'children' in node ? node.children.map((child) => draw(child, depth + 1)) : 'value' in node ? node.value : null;
  if (node.type === 'list') return node.ordered ? <ol start={node.start ?? 1}>{inside}</ol> : <ul>{inside}</ul>;
  if (node.type === 'link' && /^https?:\/\//i.test(node.url)) {
    return (
      <a href={node.url} title={node.url} target="_blank" rel="noopener noreferrer">
        {inside}
      </a>
    );
  }
  const tag = TAGS[node.type];
  return tag ? h(tag, null, inside) : inside;
}

function drawTable({ children, align }: Table, depth: number): VNode {
  const [head, ...body] = children.map((row, index) =>
    h(
      'tr',
      null,
      row.children.map((cell, column) => h(index ? 'td' : 'th', { class: align?.[column] }, draw(cell, depth + 1))),
    ),
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and Safari gives a keyboard no other way in
    <div class="scrolls" tabIndex={0}>
      <table>
        <thead>{head}</thead>
        <tbody>{body}</tbody>
      </table>
    </div>
  );
}
