import type { CheckEntry } from '../../core/journal/events.ts';
import type { CommandResult } from '../workspace/run-command.ts';
import type { Control } from './controls.ts';
import type { Check } from './list.ts';
import type { Runner } from './runner.ts';

/** What every check of one round shares. */
export interface Trial {
  run: Runner;
  /** The tree on trial; `null` is the checkout as it stands. */
  tree: string | null;
  /** Empty at a baseline, and when there is no change to blame. */
  controls: () => Promise<Control[]>;
}

export interface Tested {
  entry: CheckEntry;
  /** It passes only without the held work. */
  blamesHeld: boolean;
}

export async function testOnce(check: Check, { run, tree }: Trial): Promise<Tested> {
  return { entry: entryOf(check, await run(check, tree)), blamesHeld: false };
}

/** Runs a check that has no control, and once more if it fails. */
export async function testTwice(check: Check, { run, tree }: Trial): Promise<Tested> {
  const first = await run(check, tree);
  const last = first.status === 'failed' ? await run(check, tree) : first;
  return { entry: { ...entryOf(check, last), flaky: first !== last && last.status === 'passed' }, blamesHeld: false };
}

/**
 * A change is blamed only if the check fails before and after a passing control: a service that came back in between
 * would otherwise count against it. Ending on the change also leaves its build outputs in the checkout.
 */
export async function testWithControl(check: Check, trial: Trial): Promise<Tested> {
  const { run, tree } = trial;
  const first = await run(check, tree);
  let tested: Tested = { entry: entryOf(check, first), blamesHeld: false };
  if (first.status === 'passed') return tested;

  const controls = await trial.controls();
  if (controls.length === 0) {
    const again = await run(check, tree);
    return { entry: { ...entryOf(check, again), flaky: again.status === 'passed' }, blamesHeld: false };
  }
  // A lone control is run twice, since it may flake too. One that hangs is not waited for again.
  for (const control of controls.length === 1 && first.status === 'failed' ? [...controls, ...controls] : controls) {
    const { status } = await run(check, control.tree);
    const again = status === 'timeout' ? first : await run(check, tree);
    const flaky = again.status === 'passed';
    const blamesHeld = !flaky && status === 'passed' && control.withoutHeld;
    tested = { entry: { ...entryOf(check, again), control: status, flaky }, blamesHeld };
    if (flaky || status === 'passed') break;
  }
  return tested;
}

export function entryOf({ id, kind, name }: Check, { status, ms, output }: Omit<CommandResult, 'stdout'>): CheckEntry {
  return {
    id,
    kind,
    name,
    status,
    ms,
    output: status === 'passed' ? '' : output,
    control: null,
    flaky: false,
    skipped: false,
  };
}
