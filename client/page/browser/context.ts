import { type Context, createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import type { Archive, Missing } from '../data.ts';
import { fetchJson } from './live.ts';

export interface PageServices {
  archive: Archive | null;
  /** Expands an iteration's row and scrolls to it. */
  show(n: number): void;
}

export const PageContext: Context<PageServices> = createContext<PageServices>({
  archive: null,
  show() {},
});

type ArchiveKind = 'details' | 'records' | 'diffs';
type Stored<Name extends ArchiveKind> = Archive[Name][keyof Archive[Name]];

/** Loads a row's data from the archive or the server; `null` while loading. A new `version` reloads it. */
export function useStored<Name extends ArchiveKind>(
  kind: Name,
  key: string | number,
  version = '',
): Stored<Name> | Missing | null {
  const { archive } = useContext(PageContext);
  const [answer, setAnswer] = useState<Stored<Name> | Missing | null>(null);
  useEffect(() => {
    if (archive) return;
    let wanted = true;
    fetchJson<Stored<Name>>(`${kind}/${key}`)
      .catch(() => ({ missing: 'This could not be loaded. Is "ouroboros view" still running?' }))
      .then((value) => wanted && setAnswer(value));
    return () => {
      wanted = false;
    };
  }, [archive, kind, key, version]);
  if (!archive) return answer;
  const stored = (archive[kind] as Record<string, Stored<Name>>)[key];
  return stored ?? { missing: 'Left out to keep this file small. "ouroboros view" shows it.' };
}
