// Chooses the branch that a landing goes on, and whether it grows or is built anew.

import { fields, git } from '../git/command.ts';
import { branchRef, descends } from '../git/refs.ts';
import type { LandingRecord } from './records.ts';

export interface Destination {
  branch: string;
  /** Where the local branch stands now. */
  current: string | null;
  /** The record of the landing that this one adds to; `null` when it starts at the base. */
  grows: LandingRecord | null;
  start: string;
  /** Commits on the remote's copy of the branch that `start` lacks. */
  remote: string | null;
  isPushed: boolean;
}

interface Situation {
  root: string;
  run: string;
  base: { name: string; commit: string };
  last: LandingRecord | undefined;
  /** The base has all of the last landing. */
  hasLast: boolean;
  /** The last landing is the beginning of what is wanted now. */
  isPrefix: boolean;
  keepsBranch?: boolean;
}

const FOLDER = 'ouroboros-land';

export function isLandingBranch(name: string): boolean {
  return name.startsWith(`${FOLDER}/`);
}

/** Whether a landing was built on another landing branch, or on a remote's copy of one. */
export function isOnLandingBranch({ base }: LandingRecord): boolean {
  return `/${base}`.includes(`/${FOLDER}/`);
}

export function landingBranch(run: string): string {
  return `${FOLDER}/${run}`;
}

export async function chooseDestination(situation: Situation): Promise<Destination> {
  const { root, run, base, last, hasLast, isPrefix } = situation;
  const listing = [
    'for-each-ref',
    '--format=%(objectname) %(refname)',
    branchRef(FOLDER),
    `refs/remotes/*/${FOLDER}/*`,
  ];
  const refs = fields(await git(root, listing), '\n').map((line) => line.split(' '));
  const find = (name: string, kind: string): string | null =>
    refs.find(([, ref]) => ref?.startsWith(`refs/${kind}/`) && ref.endsWith(`/${name}`))?.[0] ?? null;
  const anew = (branch: string, current: string | null = null): Destination => {
    return { branch, current, grows: null, start: base.commit, remote: null, isPushed: false };
  };
  const unused = (): Destination => {
    const first = landingBranch(run);
    // A forge may have deleted the earlier names, and their pull requests still have them.
    let count = last ? Number(last.branch.slice(first.length + 1) || 1) + 1 : 1;
    const name = (): string => (count === 1 ? first : `${first}-${count}`);
    while (find(name(), 'heads') || find(name(), 'remotes')) count++;
    return anew(name());
  };
  if (!last || last.state === 'merged' || last.state === 'closed') return unused();

  const { branch } = last;
  const [current, remote] = [find(branch, 'heads'), find(branch, 'remotes')];
  const isPushed = last.state === 'pushed' || remote !== null;
  const isEdited = current !== null && current !== last.tip;
  if (!isPushed && !isEdited) {
    const stays = current && !hasLast && isPrefix && last.onto === base.commit;
    return stays ? { ...anew(branch, current), grows: last, start: current } : anew(branch, current);
  }
  // It has been shared, or has commits of the user's, so nothing may be taken off it.
  const own = current ?? remote;
  // One landing may have been built on `main`, and another on `origin/main`.
  const isSameName = `/${last.base}`.endsWith(`/${base.name}`) || base.name.endsWith(`/${last.base}`);
  const isSameBase = situation.keepsBranch || isSameName || (await descends(root, base.commit, last.onto));
  if (hasLast || !own || !isSameBase) return unused();
  const start = remote && (await descends(root, remote, own)) ? remote : own;
  const isAhead = remote !== null && !(await descends(root, start, remote));
  return { branch, current, grows: last, start, remote: isAhead ? remote : null, isPushed };
}
