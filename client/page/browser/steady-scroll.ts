import { useLayoutEffect } from 'preact/hooks';

/** Below the masthead, and far enough apart that not both fall between two cards. */
const PROBE_HEIGHTS = [150, 190];

/**
 * Keeps what the reader is looking at in place when new `data` changes the height of what is above it. A browser's own
 * scroll anchoring cannot be relied on for that. The place is measured while rendering, before the document changes.
 */
export function useSteadyScroll(data: unknown): void {
  const probed = scrollY > 0 ? PROBE_HEIGHTS.map((y) => document.elementFromPoint(innerWidth / 2, y)) : [];
  const anchor = probed.find((element) => element?.matches('main > :not(.standing), main > * *'));
  const before = anchor?.getBoundingClientRect().top ?? 0;
  useLayoutEffect(() => {
    const shift = anchor?.isConnected ? anchor.getBoundingClientRect().top - before : 0;
    if (Math.abs(shift) >= 1) scrollBy(0, shift);
  }, [data]);
}
