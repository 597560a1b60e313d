/** @jsxImportSource preact */
import type { VNode } from 'preact';
import type { Verdict } from '../../../core/loop/verdict.ts';

/** Centred on the origin. States differ in shape, not only in colour. */
const SHAPES = {
  dot: 'M-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0',
  ring: 'M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0M-2.4 0a2.4 2.4 0 1 1 4.8 0a2.4 2.4 0 1 1-4.8 0',
  cross: 'M-4-2.7-2.7-4 0-1.3 2.7-4 4-2.7 1.3 0 4 2.7 2.7 4 0 1.3-2.7 4-4 2.7-1.3 0z',
  pause: 'M-3.5-4h2.6v8h-2.6zM.9-4h2.6v8H.9z',
  dash: 'M-3.5-.9h7v1.8h-7z',
  triangle: 'M0-4.2 4.4 3.6h-8.8z',
  diamond: 'M0-4.5 4.5 0 0 4.5-4.5 0z',
  square: 'M-3.5-3.5h7v7h-7z',
  tick: 'M-4.8.4-3.5-.9-1.5 1.1 3.5-3.9 4.8-2.6-1.5 3.7z',
};

const MARKS = {
  kept: ['dot', 'good'],
  held: ['pause', 'warn'],
  reverted: ['cross', 'bad'],
  unchanged: ['dash', 'quiet'],
  failed: ['triangle', 'bad'],
  unfinished: ['ring', 'quiet'],
  'old branch': ['dash', 'quiet'],
  running: ['dot', 'info'],
  queued: ['ring', 'quiet'],
  done: ['tick', 'good'],
  fold: ['diamond', 'fold'],
  met: ['tick', 'good'],
  open: ['ring', 'info'],
  working: ['tick', 'good'],
  broken: ['cross', 'bad'],
  blocked: ['pause', 'warn'],
  superseded: ['dash', 'quiet'],
  component: ['square', 'quiet'],
  record: ['dot', 'quiet'],
  passed: ['tick', 'good'],
  timeout: ['pause', 'warn'],
} as const;

export type MarkName = keyof typeof MARKS;

/** A mark inside a chart. */
export function Point({ name, x, y }: { name: MarkName; x: number; y: number }): VNode {
  const [shape, tone] = MARKS[name];
  return <path class={`point ${tone}`} d={SHAPES[shape]} transform={`translate(${x} ${y})`} />;
}

/** A mark in a line of text. `silent` hides it from screen readers when it has a visible label. */
export function Mark({ name, silent }: { name: MarkName; silent?: boolean }): VNode {
  return (
    <svg class="mark" viewBox="-6 -6 12 12" role="img" aria-label={name} aria-hidden={silent}>
      <Point name={name} x={0} y={0} />
    </svg>
  );
}

export function Labelled({ name, label = name }: { name: MarkName; label?: string }): VNode {
  return (
    <span class="labelled">
      <Mark name={name} silent />
      {label}
    </span>
  );
}

export const VERDICTS: Record<Verdict, [label: string, tone: string]> = {
  continue: ['continue', 'quiet'],
  answer: ['answered', 'info'],
  done_rejected: ['not done yet', 'warn'],
  done_accepted: ['done', 'good'],
  stuck: ['stuck', 'warn'],
  looping: ['looping', 'warn'],
  revise: ['revise', 'warn'],
  reject: ['reject', 'bad'],
};

export function VerdictTag({ verdict }: { verdict: Verdict }): VNode {
  const [label, tone] = VERDICTS[verdict];
  return (
    <span class={`tag ${tone}`} title={verdict}>
      {label}
    </span>
  );
}
