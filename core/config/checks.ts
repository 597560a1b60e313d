import type { Config } from './schema.ts';
import { aboveZero, choice, duration, flag, fraction, key, list, orOff, section, text, type Value } from './values.ts';

const timeout: Value<number | null> = key(orOff(aboveZero(duration)), '10m', 'The longest the command may take.');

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
    goal: key(
      choice(['max', 'min'], { maximize: 'max', maximise: 'max', minimize: 'min', minimise: 'min' }),
      'max',
      'Whether more is better (max) or less (min).',
    ),
    margin: key(orOff(fraction), null, 'The fraction of a change that is noise. null measures it from the baseline.'),
    require_gain: key(flag, false, 'Also revert a change that makes the measure no better.'),
    timeout,
  },
  'run',
);
