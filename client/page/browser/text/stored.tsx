/** @jsxImportSource preact */
import type { VNode } from 'preact';
import type { Missing } from '../../data.ts';
import { useStored } from '../context.ts';
import { Markdown } from './markdown.tsx';

export function RecordText({ id }: { id: string }): VNode {
  const record = useStored('records', id);
  return record && 'text' in record ? <Markdown text={record.text} /> : <Placeholder why={record} />;
}

export function Diff({ n }: { n: number }): VNode {
  const diff = useStored('diffs', n);
  if (!diff || 'missing' in diff) return <Placeholder why={diff} />;
  let inHunk = false;
  const lines = diff.text
    .trimEnd()
    .split('\n')
    .map((line, index) => {
      // Inside a hunk, "--- x" is a removed line, not a file header.
      inHunk = line.startsWith('@@') || (inHunk && /^[ +\\-]/.test(line));
      const kind = inHunk ? LINES[line.charAt(0)] : line.startsWith('diff ') ? 'file' : 'about';
      return (
        <span key={index} class={kind}>
          {line}
          {'\n'}
        </span>
      );
    });
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and Safari gives a keyboard no other way in
    <pre class="diff" tabIndex={0}>
      <code>{lines}</code>
    </pre>
  );
}

/** `null` means loading. */
export function Placeholder({ why }: { why: Missing | null }): VNode {
  return <p class="absent">{why?.missing ?? 'Loading…'}</p>;
}

const LINES: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };
