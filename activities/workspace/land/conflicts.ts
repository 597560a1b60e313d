import { commandLine } from '../../../core/shell.ts';
import { oneLine } from '../../../core/text.ts';
import { covering, listPaths } from '../git/paths.ts';
import { filesOf, type Unit } from './history.ts';
import { nameIterations, Refused } from './landing.ts';
import type { Job, Stuck } from './plan.ts';

const SHOWN = 5;

/** Names what conflicts with what, and the way on. */
export function conflictRefusal(job: Job, stuck: Stuck[]): Refused {
  const conflicts = stuck.map(({ unit, files }) => ({
    iterations: unit?.iterations ?? touching(job.units, files).flatMap(({ iterations }) => iterations),
    files,
  }));
  const lines = stuck.slice(0, SHOWN).map((each) => describe(job, each));
  if (stuck.length > SHOWN) lines.push(`${stuck.length - SHOWN} more changes conflict.`);
  return new Refused('conflict', [...lines, ...waysOn(job, stuck)].join('\n'), {
    conflicts,
    iterations: conflicts.flatMap(({ iterations }) => iterations),
    files: [...new Set(stuck.flatMap(({ files }) => files))],
  });
}

export function nameUnits(units: Unit[]): string {
  const iterations = units.flatMap((unit) => unit.iterations);
  if (iterations.length > 0) return nameIterations(iterations);
  const commit = units[0]?.commits[0];
  return commit ? `your commit ${commit.id.slice(0, 10)} (${oneLine(commit.message.split('\n')[0] ?? '', 60)})` : '';
}

function touching(units: Unit[], files: string[]): Unit[] {
  return units.filter((unit) => unit.state === 'kept' && filesOf(unit).some(covering(files)));
}

/** Earlier work that was left out, and that changed the same files. */
function needs({ leftOut }: Job, { unit, files }: Stuck): Unit[] {
  return leftOut.filter(
    (other) => unit && other.end < unit.end && other.state !== 'reverted' && filesOf(other).some(covering(files)),
  );
}

function describe(job: Job, stuck: Stuck): string {
  const { unit, files } = stuck;
  const { base, destination } = job;
  if (!unit) {
    const other = destination.remote ? `its copy on the remote or ${base.name}` : base.name;
    const whose = nameUnits(touching(job.units, files));
    return `${destination.branch} conflicts with ${other} in ${listPaths(files)}${whose && `, from ${whose}`}.`;
  }
  const subject = `${unit.state === 'reverted' ? 'The revert' : 'The change'} of ${nameUnits([unit])}`;
  const needed = needs(job, stuck);
  if (needed.length > 0) return `${subject} builds on ${nameUnits(needed)}, which is left out, in ${listPaths(files)}.`;
  return `${subject} conflicts with ${base.name} in ${listPaths(files)}.`;
}

function waysOn(job: Job, stuck: Stuck[]): string[] {
  const { source, base, add, destination } = job;
  const { run, branch, stopped, pushed } = source.view;
  const only = (units: Unit[]): string =>
    commandLine(
      'ouroboros',
      'land',
      run,
      '--only',
      units
        .flatMap(({ iterations }) => iterations)
        .sort((a, b) => a - b)
        .join(','),
    );
  const needed = [...new Set(stuck.flatMap((each) => needs(job, each)))];
  if (needed.some(({ state }) => state === 'held')) return ['Land again once a critic has passed the held work.'];
  if (needed.some(({ iterations }) => iterations.length === 0)) return ['Land without --only.'];
  if (needed.length > 0) return [`To take both: ${only([...add, ...needed])}`];

  const target = stuck.some(({ unit }) => !unit) ? destination.branch : (branch ?? '');
  const merge = `${commandLine('git', 'switch', target)} && ${commandLine('git', 'merge', base.name)}`;
  const isRuns = target === branch;
  const when = isRuns && !stopped ? 'pause the run, and ' : '';
  const rest = add.filter((unit) => unit.iterations.length > 0 && !stuck.some((each) => each.unit === unit));
  return [
    `To resolve it yourself, ${when}merge ${base.name} into ${target}, commit${pushed && isRuns ? ', push' : ''} and land again: ${merge}`,
    ...(isRuns && rest.length > 0 ? [`To land the rest: ${only(rest)}`] : []),
  ];
}
