import { messageOf } from '../errors.ts';
import type { Config } from './schema.ts';
import { aboveZero, choice, duration, flag, fraction, key, list, orOff, section, text, type Value } from './values.ts';

export type MetricConfig = NonNullable<Config['metric']>;

const timeout: Value<number | null> = key(orOff(aboveZero(duration)), '10m', 'The longest the command may take.');

const pattern: Value<string> = text.superRefine((source, context) => {
  try {
    // The empty alternative always matches, and the match has an entry for each group.
    if (new RegExp(`${new RegExp(source).source}|`).exec('')?.length === 1)
      context.addIssue(`expected a group around the number, as in 'median: (\\S+) ms', found none in ${source}.`);
  } catch (error) {
    context.addIssue(`expected a regular expression. ${messageOf(error)}.`);
  }
});

export const checksSchema: Value<Config['checks']> = list(
  section(
    {
      name: key(text.nullable(), null, 'What reports call the check; no two may share it. null uses the command.'),
      run: text.describe('A shell command. Exit 0 is a pass.'),
      timeout,
    },
    'run',
  ).transform((check) => ({ ...check, name: check.name ?? check.run })),
).superRefine((checks, context) => {
  const names = checks.map((check) => check.name);
  const repeat = names.findIndex((name, index) => names.indexOf(name) < index);
  if (repeat < 0) return;
  const message = `two checks are named ${JSON.stringify(names[repeat])}. Give each a name of its own.`;
  context.addIssue({ code: 'custom', path: [repeat], message });
});

export const metricSchema: Value<Config['metric']> = section(
  {
    run: text.describe('A shell command. The last number that it prints is the measure.'),
    pattern: key(orOff(pattern), null, 'A regular expression whose first group, in its last match, is the number.'),
    goal: key(
      choice(['max', 'min'], { maximize: 'max', maximise: 'max', minimize: 'min', minimise: 'min' }),
      'max',
      'Whether more is better (max) or less (min).',
    ),
    margin: key(
      orOff(fraction),
      null,
      'A difference below this fraction is noise. null estimates the noise from repeated readings.',
    ),
    require_gain: key(flag, false, 'Also revert a change that makes the measure no better.'),
    timeout,
  },
  'run',
);
