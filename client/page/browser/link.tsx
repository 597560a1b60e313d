/** @jsxImportSource preact */
import type { ComponentChildren, VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { type Address, AddressContext, hrefOf } from './address.ts';
import { PageContext } from './context.ts';

interface Props {
  /** A place in the same task's run, unless it has `task`. */
  to: Address;
  label?: string;
  class?: string;
  tabIndex?: number;
  children: ComponentChildren;
}

export function Link({ to, label, children, ...attributes }: Props): VNode {
  const { go } = useContext(AddressContext);
  const address = { task: useContext(PageContext).task, ...to };
  const onClick = (event: MouseEvent): void => {
    event.stopPropagation();
    // With a modifier, the browser opens the link in another tab.
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(address);
  };
  return (
    <a class="link" {...attributes} href={hrefOf(address)} aria-label={label} onClick={onClick}>
      {children}
    </a>
  );
}

/** `task` names another run than the one that is shown: a task's, or with `null` the backlog's. */
export function IterationLink({ n, task }: { n: number; task?: string | null }): VNode {
  return (
    <Link
      to={{ ...(task !== undefined && { task: task ?? undefined }), iteration: String(n) }}
      label={`#${n}: show the iteration`}
    >
      #{n}
    </Link>
  );
}
