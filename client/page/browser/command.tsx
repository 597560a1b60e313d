/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { PageContext } from './context.ts';

/** A command to copy, and where to type it. */
export function Command({ text }: { text: string }): VNode {
  return (
    <p class="typed">
      <code class="command">{text}</code> <span class="faint">in {useContext(PageContext).folder}</span>
    </p>
  );
}
