import { uptime } from 'node:os';
import { withoutCredentials } from './credentials.ts';
import { type Draft, draftOn, expectedTree, leadBranch, publish, tell, tellAll } from './draft.ts';
import { changedAfter } from './files.ts';
import { adoptCommits, keepWork } from './guard.ts';
import { clearLocks } from './layout.ts';
import { leftOutNotes } from './left-out.ts';
import { flattenNested } from './nested.ts';
import { guardedIn, naming } from './paths.ts';
import { isAtHome } from './person.ts';
import { type Outcome, rejoin, returnToBranch, watchOtherBranches } from './position.ts';
import { branchRef } from './refs.ts';
import { saveChange, saveSnapshot } from './saved.ts';
import { type EndedTurn, readScene, type Scene, tipAtEnd } from './scene.ts';
import { sparing } from './spared.ts';
import { reclaimStashes } from './stash.ts';
import { snapshot } from './status.ts';
import { survey } from './survey.ts';
import { type Change, diffTrees, editTree, pathsOf, treeOf } from './trees.ts';

/** Decides what is kept of a turn, and plans the way from the checkout as it was left to that. */
export async function takeOver(draft: Draft, turn: EndedTurn): Promise<void> {
  const { dir, ledger, plan, before } = draft;
  const isActor = turn.access === 'write';
  const scene = await clearScene(draft, turn);
  const { status } = scene;
  const isGuarded = guardedIn(draft.checkout);
  const isLate = (path: string, isDeleted: boolean): boolean =>
    !(isDeleted && isGuarded(path) && !scene.isTaken) && changedAfter(dir, path, turn.endedAt);

  const { headTree, taken } = await survey(draft, status, isActor);
  const late = new Set(pathsOf(taken.filter(({ path, isDeleted }) => isLate(path, isDeleted))));
  const entries = taken.filter(({ path }) => !late.has(path));
  const [start, onDisk] = await Promise.all([expectedTree(draft), snapshot(dir, status, headTree, entries)]);

  let outcome: Outcome = { commit: ledger.head, tree: onDisk };
  if (scene.isTaken) {
    const commit = await tipAtEnd(draft, scene);
    outcome = { commit, tree: await editTree(dir, await treeOf(dir, commit), await diffTrees(dir, headTree, onDisk)) };
  } else if (isActor) outcome = await rejoin(draft, scene, { start, headTree, onDisk, entries });
  const found = scene.isTaken ? outcome.tree : onDisk;
  outcome.tree = await reclaimStashes(draft, scene, outcome.tree);
  if (isActor && !scene.isTaken) outcome = await withoutCredentials(draft, start, outcome);

  const kept = isActor ? await keepWork(draft, start, outcome.tree) : { tree: start, partial: null };
  if (!isActor && found !== start) await undo(draft, turn, start, found);
  await adoptCommits(draft, scene, outcome.commit, kept.tree);
  ledger.partial =
    ledger.head === before.head && kept.partial ? kept.partial : await diffTrees(dir, ledger.tree, kept.tree);
  ledger.withPartial = { on: ledger.tree, tree: kept.tree };
  if (kept.tree !== start || ledger.head !== before.head) await saveSnapshot(draft, kept.tree);
  if (isActor) tellAll(draft, leftOutNotes(ledger.leftOut, before.leftOut));

  if (!scene.isTaken || isAtHome(draft, status)) {
    const files = await diffTrees(dir, found, kept.tree);
    const isSpared = sparing(draft);
    const isPersons = ({ path, before }: Change): boolean => late.has(path) || (scene.isTaken && isLate(path, !before));
    plan.files = plan.files.concat(
      files.filter((change) => !isPersons(change) && (change.after || !isSpared(change.path))),
    );
  }
  if (!scene.isTaken) {
    leadBranch(draft, scene.tip);
    await returnToBranch(draft, scene);
    await watchOtherBranches(draft, scene);
    plan.resetIndex = ledger.head !== status.head || plan.forgetOperation || !status.isIndexClean;
  }
  if (turn.access === 'check') ledger.untold = before.untold;
  ledger.turn = null;
}

/** Closes a turn that nobody closed, if there is one, after which the caller's draft is out of date. */
export async function closeAbandoned({ checkout, before }: Draft): Promise<boolean> {
  const { turn } = before;
  if (!turn) return false;
  const draft = draftOn(checkout, before, turn.iteration);
  // Nobody saw it end, but it did not outlive a reboot.
  const bootedAt = Date.now() - uptime() * 1000;
  await takeOver(draft, { ...turn, endedAt: bootedAt > turn.openedAt ? bootedAt : Date.now(), wasWatched: false });
  await publish(draft);
  return true;
}

async function clearScene(draft: Draft, turn: EndedTurn): Promise<Scene> {
  if (await clearLocks(draft.dir, [branchRef(draft.ledger.branch)], turn.endedAt)) {
    tell(draft, 'repaired', 'Removed a lock file that an interrupted git command left behind.');
  }
  const scene = await readScene(draft, turn);
  return !scene.isTaken && (await flattenNested(draft, scene)) ? readScene(draft, turn) : scene;
}

async function undo(draft: Draft, turn: EndedTurn, start: string, found: string): Promise<void> {
  const paths = pathsOf(await diffTrees(draft.dir, start, found));
  const restore = await saveChange(draft, turn.access, { without: start, with: found });
  tell(draft, 'undone', `A turn that may only read changed ${naming(paths)}. That was undone.`, restore);
}
