/** @jsxImportSource preact */
import type { ComponentChildren, VNode } from 'preact';

interface Props {
  id: string;
  title: string;
  /** Beside the title: a count, a legend or controls. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ id, title, aside, children }: Props): VNode {
  return (
    <section id={id} class="card" aria-labelledby={`${id}-title`}>
      <header>
        <h2 id={`${id}-title`} tabIndex={-1}>
          {title}
        </h2>
        {aside}
      </header>
      {children}
    </section>
  );
}
