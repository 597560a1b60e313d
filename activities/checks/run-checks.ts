import type { CheckEntry, MetricEntry } from '../../core/journal/events.ts';
import type { Evidence } from '../../core/loop/check-state.ts';
import { lastNumber } from '../../core/loop/metric.ts';
import type { StepInput } from '../../core/steps.ts';
import { digest } from '../store/digest.ts';
import { note } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { type CommandResult, runCommand } from '../workspace/run-command.ts';
import { Workspace } from '../workspace/workspace.ts';
import { type Check, checksOf } from './list.ts';

type Input = StepInput<'runChecks'>;

/** `time` counts the runs of this check, from 1. */
type Runner = (check: Check, time: number) => Promise<CommandResult>;

/** Runs every check, and measures the metric. What they write into the tree is undone. */
export async function runChecks(launch: Launch, input: Input, signal: AbortSignal): Promise<Evidence> {
  const { iteration, call, baseline } = input;
  const round = `${launch.id}/${iteration}-checks-${call}`;
  const workspace = new Workspace(launch);
  const run: Runner = (check, time) => {
    // Checks that have the same command and timeout share one run of it.
    const id = `${round}/${digest(`${check.run}\0${check.timeout}`, 8)}-${time}`;
    return runCommand(workspace, { ...check, id, iteration }, signal);
  };

  note(launch, { type: 'checking' }, `${round}/started`);
  const checks: CheckEntry[] = [];
  let metric: MetricEntry | null = null;
  for (const check of checksOf(launch)) {
    const { entry, values } = await (check.kind === 'metric' ? measure(check, input, run) : test(check, input, run));
    checks.push(entry);
    if (values.length > 0) metric = { id: check.id, values };
  }
  note(launch, { type: 'checked', n: iteration, baseline, checks, metric }, round);
  await workspace.leave();
  return { results: checks.map(({ id, kind, status }) => ({ id, kind, status })), metric };
}

interface Checked {
  entry: CheckEntry;
  values: number[];
}

/** A guarded check must fail twice, so that a flaky one does not throw good work away. */
async function test(check: Check, { guarded }: Input, run: Runner): Promise<Checked> {
  const first = await run(check, 1);
  const twice = first.status === 'failed' && guarded.includes(check.id);
  return { entry: entryOf(check, twice ? await run(check, 2) : first), values: [] };
}

async function measure(check: Check, input: Input, run: Runner): Promise<Checked> {
  const values: number[] = [];
  const runForNumber: Runner = async (_check, time) => {
    const result = await run(check, time);
    const value = result.status === 'passed' ? lastNumber(result.stdout) : null;
    if (value !== null) values.push(value);
    const noNumber = result.status === 'passed' && value === null;
    return noNumber
      ? { ...result, status: 'failed', output: `${result.output}\n(It printed no number.)`.trim() }
      : result;
  };
  const { entry } = await test(check, input, runForNumber);
  for (let time = 2; entry.status === 'passed' && time <= input.measurements; time++) await runForNumber(check, time);
  return { entry, values };
}

function entryOf({ id, kind, name }: Check, { status, ms, output }: CommandResult): CheckEntry {
  return { id, kind, name, status, ms, output: status === 'passed' ? '' : output };
}
