import { type Context, createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import type { Archive, Missing } from '../data.ts';
import { ask } from './live.ts';

export interface Surroundings {
  archive: Archive | null;
  /** Opens an iteration's row, and goes to it. */
  show(n: number): void;
}

export const PageContext: Context<Surroundings> = createContext<Surroundings>({
  archive: null,
  show() {},
});

type Shelf = 'details' | 'records' | 'diffs';
type Stored<Name extends Shelf> = Archive[Name][keyof Archive[Name]];

/** What a row opens to, from the file or the server; `null` until it comes. A new `version` asks again. */
export function useStored<Name extends Shelf>(
  shelf: Name,
  key: string | number,
  version = '',
): Stored<Name> | Missing | null {
  const { archive } = useContext(PageContext);
  const [answer, setAnswer] = useState<Stored<Name> | Missing | null>(null);
  useEffect(() => {
    if (archive) return;
    let wanted = true;
    ask<Stored<Name>>(`${shelf}/${key}`)
      .catch(() => ({ missing: 'This could not be loaded. Is "ouroboros view" still running?' }))
      .then((value) => wanted && setAnswer(value));
    return () => {
      wanted = false;
    };
  }, [archive, shelf, key, version]);
  if (!archive) return answer;
  const stored = (archive[shelf] as Record<string, Stored<Name>>)[key];
  return stored ?? { missing: 'Left out to keep this file small. "ouroboros view" shows it.' };
}
