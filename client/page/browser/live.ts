import { useEffect, useState } from 'preact/hooks';
import type { Parts, Update } from '../data.ts';

const POLL_MS = 1000;
/** A tab in the background still shows the run's state in its title. */
const HIDDEN_POLL_MS = 15_000;
/** An answer that takes longer than this leaves the page stale until it comes. */
const LATE_MS = 5000;
const TIMEOUT_MS = 120_000;

export interface Live {
  /** `null` until the first answer. */
  parts: Parts | null;
  /** Why the parts are out of date, in a sentence, or `null` while they are not. */
  lost: string | null;
}

/** A run's parts, kept up to date from `first` on. A saved page is not `served`. */
export function useLive(first: Update | null, served: boolean, task: string | undefined): Live {
  const [parts, setParts] = useState((first?.parts ?? null) as Parts | null);
  const [lost, setLost] = useState<string | null>(null);
  useEffect(() => {
    if (!served) return;
    let known = first?.tags ?? [];
    let timer: ReturnType<typeof setTimeout> | undefined;
    let state: 'idle' | 'asking' | 'ended' = 'idle';
    const poll = async (): Promise<void> => {
      if (state !== 'idle') return;
      state = 'asking';
      clearTimeout(timer);
      const late = setTimeout(() => setLost('"ouroboros view" is slow to answer.'), LATE_MS);
      try {
        const update = await fetchJson<Update>(
          'update',
          task,
          known.map((tag) => ['known', tag]),
        );
        known = update.tags;
        setParts((before) => ({ ...before, ...update.parts }) as Parts);
        setLost(null);
      } catch (error) {
        setLost(reasonOf(error));
      }
      clearTimeout(late);
      if (state !== 'asking') return;
      state = 'idle';
      timer = setTimeout(poll, document.hidden ? HIDDEN_POLL_MS : POLL_MS);
    };
    timer = setTimeout(poll, first ? POLL_MS : 0);
    document.addEventListener('visibilitychange', poll);
    return () => {
      state = 'ended';
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', poll);
    };
  }, [served, task]);
  return { parts, lost };
}

/** The server answered, with an error in words. */
class Refusal extends Error {}

export function reasonOf(error: unknown): string {
  return error instanceof Refusal ? error.message : '"ouroboros view" has ended, or cannot be reached.';
}

export async function fetchJson<T>(path: string, task: string | undefined, query: string[][] = []): Promise<T> {
  return (await request(path, task, query)).json();
}

/** Forwards the page's query, which holds the token that reads. */
export async function request(
  path: string,
  task: string | undefined,
  more: string[][],
  init?: RequestInit,
): Promise<Response> {
  const query = new URLSearchParams([
    ...new URLSearchParams(location.search),
    ...(task ? [['task', task]] : []),
    ...more,
  ]);
  const response = await fetch(`${path}?${query}`, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (response.ok) return response;
  // A proxy's own error is a page of HTML.
  const isOwn = response.headers.get('content-type')?.startsWith('text/plain');
  throw isOwn ? new Refusal((await response.text()).trim()) : new Error(response.statusText);
}
