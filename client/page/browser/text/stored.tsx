/** @jsxImportSource preact */
import type { VNode } from 'preact';
import type { Missing } from '../../data.ts';
import { useStored } from '../context.ts';
import { Markdown } from './markdown.tsx';

export function RecordText({ id }: { id: string }): VNode {
  const record = useStored(`records/${id}`, ({ records }) => records[id]);
  return record && 'text' in record ? <Markdown text={record.text} /> : <Placeholder why={record} />;
}

/** `null` means loading. */
export function Placeholder({ why }: { why: Missing | null }): VNode {
  return <p class="absent">{why?.missing ?? 'Loading…'}</p>;
}
