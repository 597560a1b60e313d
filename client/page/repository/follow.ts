import { rmSync } from 'node:fs';
import { readGraph } from '../../../activities/memory/graph.ts';
import { knownSecrets } from '../../../activities/store/environment.ts';
import type { Launch } from '../../../activities/store/launch.ts';
import type { WorkEntry } from '../../../core/journal/events.ts';
import type { RunView } from '../../../core/journal/view.ts';
import { redactFields } from '../../../core/redact.ts';
import type { Diff, Missing, Parts, Text } from '../data.ts';
import { type DiffPart, readDiff } from './diff.ts';
import { readFigures } from './figures.ts';
import { locate } from './locate.ts';
import { recordText, unpackMemory } from './memory.ts';

/** What the page shows that the journal does not hold. */
export interface Repository extends Pick<Parts, 'memory' | 'figures'> {
  record(id: string): Text;
  diff(work: WorkEntry | null, part: DiffPart): Promise<Diff | Missing>;
}

export interface Follower {
  read(view: RunView): Promise<Repository>;
  close(): void;
}

/** Reads the repository again only when its branch has moved, or the run has written a record. */
export function followRepository(launch: Launch | null): Follower {
  let known: { stamp: string; repository: Repository } | null = null;
  let scratch: string | null = null;
  const close = (): void => {
    if (scratch) rmSync(scratch, { recursive: true, force: true });
    scratch = null;
  };

  const read = async (view: RunView): Promise<Repository> => {
    if (!launch)
      return unreadable(view, { missing: `The repository is on ${view.host}. Open the page there for this.` });
    // A run can move to a worktree while the page is open.
    const location = await locate({ ...launch, dir: view.checkout, branch: view.branch });
    // The repository holds the user's own text as it was written, and the page may be passed on.
    const redacted = <T>(data: T): T => redactFields(data, knownSecrets(launch.runId));
    const diff: Repository['diff'] = (work, part) => readWork(location?.dir ?? launch.origin, work, part, launch.runId);
    if (!location)
      return { ...unreadable(view, { missing: `The run's branch, ${view.branch}, no longer exists.` }), diff };

    const stamp = JSON.stringify([location, view.figures, view.iterations.findLast(({ record }) => record)?.n]);
    if (known?.stamp === stamp) return known.repository;
    const unpacked = location.live || !location.commit ? null : await unpackMemory(location.dir, location.commit);
    const figures = await readFigures(location, view);
    close();
    scratch = unpacked;
    const root = unpacked ?? location.dir;
    known = {
      stamp,
      repository: { memory: redacted(readGraph(root)), figures, record: (id) => redacted(recordText(root, id)), diff },
    };
    return known.repository;
  };

  return { read, close };
}

function unreadable({ figures }: RunView, why: Missing): Repository {
  return {
    memory: why,
    figures: figures.map((figure) => ({ ...figure, ...why })),
    record: () => why,
    diff: async () => why,
  };
}

/** An iteration's own change. A commit outlives its branch until git collects it. */
async function readWork(dir: string, work: WorkEntry | null, part: DiffPart, runId: string): Promise<Diff | Missing> {
  if (!work) return { missing: 'Nothing was committed.' };
  return readDiff(dir, { from: work.from, to: work.commit }, part, knownSecrets(runId)).catch(() => ({
    missing: `Commit ${work.commit.slice(0, 8)} is no longer in the repository.`,
  }));
}
