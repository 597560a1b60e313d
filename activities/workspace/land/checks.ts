// Runs the run's checks on what is about to land.

import { OWN_FOLDER } from '../git/paths.ts';
import { provideSubmodules } from './ignored-files.ts';
import { type Landing, type LandRequest, nameIterations, Refused } from './landing.ts';
import { takeFiles } from './merge-trees.ts';
import type { Job } from './plan.ts';
import { checkOut, type Ran, runInScratch, type Scratch } from './scratch.ts';

export interface LandingCheck {
  name: string;
  run: string;
  timeout: number | null;
  /** It did not pass in the run either, after the last of the iterations that land. */
  wasFailing: boolean;
}

const CRITERION_TIMEOUT_MS = 10 * 60_000;

/** The config's checks, and for a landing of the whole run those of the criteria that it has met. */
export function checksFor({ source, units, leftOut }: Job): LandingCheck[] {
  const { view, config, charter } = source;
  const last = Math.max(0, ...units.filter((unit) => !leftOut.includes(unit)).flatMap(({ iterations }) => iterations));
  const evidence = [
    ...view.baseline.checks,
    ...view.iterations.flatMap(({ n, outcome, checks }) => (n <= last && outcome === 'kept' ? checks : [])),
  ];
  const passed = (kind: string, name: string): boolean | undefined => {
    const entry = evidence.findLast((each) => each.kind === kind && each.name === name);
    return entry && entry.status === 'passed';
  };
  const isPartial = leftOut.some(({ state }) => state === 'kept');
  const criteria = (isPartial ? [] : (charter?.criteria ?? [])).flatMap(({ id, check }) =>
    check && passed('criterion', id) && view.criteria.some((each) => each.id === id && each.met)
      ? [{ name: id, run: check.run, timeout: check.timeout ?? CRITERION_TIMEOUT_MS, wasFailing: false }]
      : [],
  );
  const all = [
    ...config.checks.map((check) => ({ ...check, wasFailing: passed('check', check.name) === false })),
    ...criteria,
  ];
  return all.filter(({ run }, at) => all.findIndex((other) => other.run === run) === at);
}

/** A check that fails is run again, and then on the base. Only one that was failing there and in the run is excused. */
export async function runChecks(
  scratch: Scratch,
  job: Job,
  { tip, checks, onProgress }: { tip: string; checks: LandingCheck[] } & Pick<LandRequest, 'onProgress'>,
): Promise<Landing['checks']> {
  const results: Landing['checks'] = [];
  for (const check of checks) {
    const { name, wasFailing } = check;
    onProgress?.(`Running the check "${name}"`);
    let ran = await runOn(scratch, job, check, tip);
    if (ran.status === 'failed' && !wasFailing) ran = await runOn(scratch, job, check, tip);
    if (ran.status !== 'passed') {
      const failsOnBase = (await runOn(scratch, job, check, job.base.commit)).status !== 'passed';
      if (!(failsOnBase && wasFailing)) throw checkRefusal(job, check, ran, failsOnBase);
    }
    results.push({ name, status: ran.status === 'passed' ? 'passed' : 'failed' });
  }
  return results;
}

async function runOn(scratch: Scratch, { source }: Job, { run, timeout }: LandingCheck, commit: string): Promise<Ran> {
  // A check's script may be kept beside the charter, where no agent can change it.
  const tree = run.includes(OWN_FOLDER)
    ? await takeFiles(source.root, commit, source.tip, (path) => path.startsWith(`${OWN_FOLDER}/`))
    : commit;
  await checkOut(scratch, commit, tree);
  await provideSubmodules(scratch, source);
  return runInScratch(scratch, { line: run, timeout });
}

function checkRefusal({ source, base, add }: Job, check: LandingCheck, ran: Ran, failsOnBase: boolean): Refused {
  const iterations = add.flatMap((unit) => unit.iterations);
  const what = iterations.length > 0 ? `${base.name} with ${nameIterations(iterations)}` : 'the result';
  const failed = `The check "${check.name}" (${check.run}) ${ran.status === 'timeout' ? 'timed out' : 'fails'} on ${what}`;
  const text = failsOnBase
    ? `${failed}, and without them too.\nMend ${base.name} or what the check needs of this machine, or skip the hooks and checks with --no-verify.`
    : `${failed}, and passes on ${base.name} alone.\nMerge ${base.name} into ${source.view.branch}, commit a fix there and land again; or choose other iterations with --only.`;
  return new Refused('check', text, { output: ran.output, iterations });
}
