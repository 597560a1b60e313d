import { statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../../activities/store/files.ts';
import { runPath } from '../../activities/store/launch.ts';
import { checkoutFolder } from '../../activities/workspace/locks.ts';

/** Where each kind of state file is. Without the server's database a run stops as lost, so that is not among them. */
function placesOf({ home, launch, view }) {
  const { runId, id, dir } = launch();
  const [own, checkout] = home.inside(() => [runPath(runId), checkoutFolder(dir)]);
  const turn =
    view()
      .iterations.flatMap(({ turns }) => turns)
      .at(-1)?.id ?? id;
  const within = (folder, names) => names.map((name) => join(folder, name));
  return [
    ...within(home.folder, ['host/state.json', 'host/cluster.json', 'host/lock']),
    ...within(home.folder, ['server/database.json', 'server/ports.json', `locks/${runId}`, 'machine-id', 'owner.key']),
    ...within(own, ['launch.json', 'charter.json', 'environment.json', 'journal.jsonl', `executions/${id}`]),
    ...within(own, ['git/ledger.json', 'git/work', 'step-lock']),
    ...within(own, ['tasks.json', 'shared.json', 'checking']),
    ...within(join(own, 'turns', turn), ['claim.json', 'pulse.json', 'result.json']),
    ...within(checkout, ['turn', '.']),
  ];
}

/** One of the state files of a run or its host, and how to damage it. Some last only a moment, and then the next is taken. */
export function chooseDamage(run, dice) {
  const places = placesOf(run);
  const first = dice.pick([...places.keys()]);
  const [zeros, kept] = [dice.chance(0.5), dice.pick([0, 0.1, 0.5, 0.9])];
  const damage = (file) => {
    const { size } = statSync(file);
    if (zeros) writeFileSync(file, Buffer.alloc(size), { flag: 'r+' });
    else truncateSync(file, Math.floor(size * kept));
  };
  return () => {
    for (const place of [...places.slice(first), ...places]) {
      try {
        const file = statSync(place).isDirectory() ? latestIn(place) : place;
        damage(file);
        return { file, how: zeros ? 'zeros' : `cut to ${kept * 100}%` };
      } catch (error) {
        if (error.code !== 'ENOENT') throw error;
      }
    }
  };
}

/** The file with the highest number, as locks and iterations are named. */
function latestIn(folder) {
  const numbered = listFolder(folder).filter((name) => /^\d+(\.json)?$/.test(name));
  return join(folder, numbered.sort((a, b) => Number.parseInt(b, 10) - Number.parseInt(a, 10))[0] ?? 'none');
}
