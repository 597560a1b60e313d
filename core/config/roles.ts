import * as z from 'zod';
import { type EntryEnv, holdsSecret, problemWithVariable } from './entry-env.ts';
import type { Config } from './schema.ts';
import {
  aboveZero,
  argument,
  choice,
  count,
  duration,
  flag,
  key,
  list,
  offIs,
  orOff,
  section,
  text,
  type Value,
} from './values.ts';

export type RoleConfig = Config['roles']['actor'];

export function roleSchema(harnesses: readonly string[], timeout: string, idle: string | null): Value<RoleConfig> {
  const harness = choice(harnesses);
  const entry = {
    model: key(orOff(text), null, "The model. null is the harness's own default."),
    // Not `orOff`: "none" and "off" are efforts that some harnesses know.
    effort: key(text.nullable(), null, "The reasoning effort, in the harness's own words. null is its default."),
    command: key(orOff(words()), null, 'The program and its arguments, for the harness that runs any program.'),
    args: key(offIs([], words()), [], "More arguments for the harness's command line."),
    env: key(variables(), {}, 'More variables for its turns. Another login folder or key is another account.'),
  };
  const fallback = section({ harness: harness.describe('The harness to fall back on.'), ...entry }, 'harness');
  return section(
    {
      harness: key(orOff(harness), null, 'The harness that plays the role. null tries each one that is logged in.'),
      ...entry,
      timeout: key(orOff(aboveZero(duration)), timeout, 'The longest a turn may take.'),
      idle_timeout: key(orOff(aboveZero(duration)), idle, 'End a turn that has been silent for this long.'),
      resume_for: key(offIs(1, count), 1, 'How many iterations share one session. 1 starts afresh each time.'),
      keep_background: key(
        flag,
        false,
        'Leave running the servers that a turn started. They must write nothing in the checkout: use a job for that.',
      ),
      fallback: key(list(fallback), [], 'What to use, in order, while the harness is blocked. Inherits nothing.'),
    },
    'harness',
  );
}

/** Whether the two-turn loop runs. The rules critic writes no record, so with it the rules scribe does. */
export function criticIsScribe({ critic, scribe }: { critic: string; scribe: string }): boolean {
  return scribe === 'critic' && critic === 'agent';
}

function variables(): Value<EntryEnv> {
  const error = 'expected variables with their values, as in { CLAUDE_CONFIG_DIR: ~/.claude-work }.';
  const record = z.record(z.string(), argument, { error }).superRefine((env, context) => {
    for (const [name, template] of Object.entries(env)) {
      const message = problemWithVariable(name, template);
      if (message) context.addIssue({ code: 'custom', path: [name], message });
    }
  });
  return offIs({}, record);
}

/** A warning for each secret that is written in an `env`. */
export function writtenSecrets(roles: Config['roles']): { path: (string | number)[]; message: string }[] {
  const entries = Object.entries(roles).flatMap(([role, own]) => [
    { path: ['roles', role], env: own.env },
    ...own.fallback.map(({ env }, index) => ({ path: ['roles', role, 'fallback', index], env })),
  ]);
  return entries.flatMap(({ path, env }) =>
    Object.entries(env)
      .filter(([name, template]) => holdsSecret(name, template))
      .map(([name]) => ({
        path: [...path, 'env', name],
        message: `${name} seems to hold a secret, and this file is committed. Export the secret in your shell, and write "\${NAME}" here.`,
      })),
  );
}

/** No shell splits these, so several words in one text would reach the program as a single argument. */
export function words(): Value<string[]> {
  return z
    .preprocess(
      (written, context) => {
        if (typeof written !== 'string') return written;
        if (/\s/.test(written))
          context.addIssue('expected a list with one item for each argument, such as [a, --b, c].');
        return [written];
      },
      z.array(argument, { error: 'expected a list with one item for each argument, such as [a, --b, c].' }),
    )
    .meta({ alone: true });
}
