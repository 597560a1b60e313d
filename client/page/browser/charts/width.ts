import type { RefObject } from 'preact';
import { useContext, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { PageContext } from '../context.ts';

/** A page's width cannot be measured before it is printed. The chart is then scaled to fit. */
export const PRINT_WIDTH = 700;

/** An element's width. Charts are drawn at their true size, so that their text is as legible on a phone. */
export function useWidth(): [RefObject<HTMLDivElement | null>, number] {
  const ref = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    setWidth(element.clientWidth);
    return () => observer.disconnect();
  }, []);
  return [ref, useContext(PageContext).printing ? PRINT_WIDTH : width];
}
