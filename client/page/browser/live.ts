import { useEffect, useState } from 'preact/hooks';
import type { Boot, Parts, Update } from '../data.ts';

const POLL_MS = 1000;
const TIMEOUT_MS = 30_000;

/** The run's parts, kept up to date. `lost`: the server has stopped answering. */
export function useLive(boot: Boot): { parts: Parts; lost: boolean } {
  const [parts, setParts] = useState(boot.parts);
  const [lost, setLost] = useState(false);
  useEffect(() => {
    if (boot.archive) return;
    let known = boot.tags;
    const poll = async (): Promise<void> => {
      try {
        if (document.hidden) return;
        const update = await fetchJson<Update>('update', known);
        known = update.tags;
        setParts((before) => ({ ...before, ...update.parts }));
        setLost(false);
      } catch {
        setLost(true);
      } finally {
        timer = setTimeout(poll, POLL_MS);
      }
    };
    let timer = setTimeout(poll, POLL_MS);
    return () => clearTimeout(timer);
  }, [boot]);
  return { parts, lost };
}

/** Forwards the page's query, which holds the token. */
export async function fetchJson<T>(path: string, known: string[] = []): Promise<T> {
  const query = new URLSearchParams(location.search);
  for (const tag of known) query.append('known', tag);
  const response = await fetch(`${path}?${query}`, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}
