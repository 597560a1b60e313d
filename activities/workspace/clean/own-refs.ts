// Anyone can make or move a ref, and two checkouts of a repository can each have a run of the same name. So a ref is a
// run's own only if the run's journal or ledger accounts for the commit that it points at.

import { commandLine } from '../../../core/shell.ts';
import { readLines, viewOf } from '../../store/journal.ts';
import type { Launch } from '../../store/launch.ts';
import { fields, git } from '../git/command.ts';
import { acceptedTag, runRef } from '../git/refs.ts';
import { landingName } from '../land/task-landings.ts';
import type { Ledger } from '../transaction/ledger-schema.ts';

export interface Ref {
  name: string;
  commit: string;
}

export interface RunRefs {
  /** One for each accepted iteration. */
  tags: Ref[];
  /** Work that was reverted or set aside. */
  saved: Ref[];
  /** The few by which a later launch or landing knows the run's branch: `head`, `base`, `landing` and so on. */
  state: Ref[];
  /** In the run's namespaces, but not provably its own. */
  foreign: Ref[];
}

interface Listed extends Ref {
  isPlain: boolean;
  /** The loop's trailers on the commit. */
  launch: string;
  iteration: number;
}

interface Journaled {
  launches: Set<string>;
  /** `<iteration> <commit>` for each iteration's work. */
  works: Set<string>;
  worked: Set<string>;
  restores: string[];
}

export async function readRunRefs(launch: Launch, ledger: Ledger | null): Promise<RunRefs> {
  const { origin, run } = launch;
  const { tasks, backlog } = viewOf(launch);
  const ids = [...tasks, ...(backlog?.unlisted ?? [])].map(({ id }) => id);
  const landings = new Set([run, ...ids.map((id) => landingName(run, id))].map((name) => runRef(name, 'landing')));
  const [own, tagPrefix] = [runRef(run, ''), acceptedTag(run, '')];
  const listed = await listRefs(origin, [own, `${tagPrefix}*`, runRef(landingName(run, '*'), 'landing')]);
  const journal = readJournaled(launch);
  const hasOwnHead = listed.some(({ name, commit }) => name === runRef(run, 'head') && commit === ledger?.head);

  const kindOf = (ref: Listed): keyof RunRefs => {
    const { name, commit } = ref;
    const short = name.slice(own.length);
    const isMadeByRun = journal.launches.has(ref.launch);
    if (!ref.isPlain) return 'foreign';
    if (name.startsWith(tagPrefix)) {
      const n = name.slice(tagPrefix.length);
      // An iteration that only accepts held work is tagged on the record of the one before.
      const isOnEarlierRecord = !journal.worked.has(n) && String(ref.iteration + 1) === n;
      const isOfIteration = isMadeByRun && (String(ref.iteration) === n || isOnEarlierRecord);
      return isOfIteration || journal.works.has(`${n} ${commit}`) ? 'tags' : 'foreign';
    }
    if (landings.has(name)) return hasOwnHead ? 'state' : 'foreign';
    if (short.startsWith('saved/')) {
      const isKnown = isMadeByRun || journal.restores.some((command) => command.endsWith(commandLine(name)));
      return isKnown && name.endsWith(`-${commit.slice(0, 8)}`) ? 'saved' : 'foreign';
    }
    if (short === 'head' || short === 'base' || short === 'reviewed')
      return hasOwnHead && commit === ledger?.[short] ? 'state' : 'foreign';
    return hasOwnHead && isMadeByRun && (short === 'snapshot' || short === 'conflict') ? 'state' : 'foreign';
  };
  const refs: RunRefs = { tags: [], saved: [], state: [], foreign: [] };
  for (const ref of listed) {
    const isInNamespace = ref.name.startsWith(own) || ref.name.startsWith(tagPrefix) || landings.has(ref.name);
    if (isInNamespace) refs[kindOf(ref)].push({ name: ref.name, commit: ref.commit });
  }
  return refs;
}

async function listRefs(dir: string, patterns: string[]): Promise<Listed[]> {
  // Not `trailerFormat`: in `for-each-ref`, older gits give each such field the trailers of all the keys.
  const format = '--format=%(refname) %(objectname) %(objecttype)%(symref)%0a%(trailers)%00';
  return fields(`${await git(dir, ['for-each-ref', format, ...patterns])}\n`, '\0\n').flatMap((entry) => {
    const [, name, commit = '', type] = /^(\S+) (\w+) (\S+)/.exec(entry) ?? [];
    const trailer = (key: string): string | undefined => RegExp(`^Ouroboros-${key}: (\\S+)$`, 'm').exec(entry)?.[1];
    const made = { launch: trailer('Launch') ?? '', iteration: Number(trailer('Iteration')) };
    return name ? { name, commit, isPlain: type === 'commit', ...made } : [];
  });
}

/** From the lines and not the view, which forgets a one-agent loop's earlier launches. */
function readJournaled({ runId }: Launch): Journaled {
  const found: Journaled = { launches: new Set(), works: new Set(), worked: new Set(), restores: [] };
  for (const line of readLines(runId, 0).lines) {
    if (line.type === 'launched') found.launches.add(line.launch);
    if (line.type === 'work') {
      found.works.add(`${line.n} ${line.work.commit}`);
      found.worked.add(String(line.n));
    }
    if ('restore' in line && line.restore) found.restores.push(line.restore);
  }
  return found;
}
