import { type Context, createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import type { Archive, Missing } from '../data.ts';
import { fetchJson, reasonOf } from './live.ts';

export interface PageServices {
  archive: Archive | null;
  /** The task whose run this is, in a backlog. */
  task: string | undefined;
  /** The ids of the memory's records, which text may link to. */
  records: Set<string>;
  /** Where the run's commands are to be typed. */
  folder: string;
  /** The run is known to be at work now. */
  working: boolean;
  /** The data has stopped coming. */
  lost: boolean;
  /** Every list is drawn whole. */
  printing: boolean;
}

export const PageContext: Context<PageServices> = createContext<PageServices>({
  archive: null,
  task: undefined,
  records: new Set(),
  folder: '',
  working: false,
  lost: false,
  printing: false,
});

const LEFT_OUT = { missing: 'Left out to keep this file small. "ouroboros view" shows it.' };

/**
 * Loads data from the server's `path`, or with `pick` from the archive. `null` while it loads, or if there is no path.
 * A new `version` loads it again, and so does the return of a lost server.
 */
export function useStored<Value>(
  path: string | null,
  pick: (archive: Archive) => Value | undefined,
  version: unknown = null,
): Value | Missing | null {
  const { archive, task, lost } = useContext(PageContext);
  const [answer, setAnswer] = useState<Value | Missing | null>(null);
  useEffect(() => {
    if (archive || path === null) return;
    let wanted = true;
    fetchJson<Value>(path, task).then(
      (value) => wanted && setAnswer(value),
      (error) => wanted && setAnswer((before) => before ?? { missing: `This could not be loaded. ${reasonOf(error)}` }),
    );
    return () => {
      wanted = false;
    };
  }, [archive, path, task, version, lost]);
  if (path === null) return null;
  return archive ? (pick(archive) ?? LEFT_OUT) : answer;
}
