import type * as z from 'zod';
import { checksSchema, metricSchema } from './checks.ts';
import { roleSchema } from './roles.ts';
import { sandboxSchema } from './sandbox.ts';
import { type storedConfigSchema, USUAL_TRIGGERS } from './stored.ts';
import {
  aboveZero,
  choice,
  count,
  dollars,
  duration,
  flag,
  fraction,
  key,
  list,
  moment,
  offIs,
  orOff,
  pageUrl,
  runName,
  section,
  sizeLimit,
  text,
  type Value,
} from './values.ts';

/** Where the config lives, from the root of a checkout. */
export const CONFIG_FILE = '.ouroboros/config.yml';

/** Every key, with its default filled in. Durations are milliseconds, sizes are bytes, fractions are 0 to 1, and `null` is off. */
export type Config = z.infer<typeof storedConfigSchema>;

/** The config of a checkout that has no file. */
export function defaultConfig(): Config {
  return configSchema([]).parse({});
}

/** Reads what a user wrote, where a bare number is seconds. Never pass a `Config` through it again. */
export function configSchema(harnesses: readonly string[]): Value<Config> {
  const span = aboveZero(duration);
  const share = aboveZero(fraction);
  const roles = {
    actor: key(roleSchema(harnesses, '45m', '15m'), {}, 'Does one unit of work in each iteration.'),
    critic: key(roleSchema(harnesses, '10m', null), {}, 'Judges the work and writes the next prompt.'),
    scribe: key(roleSchema(harnesses, '20m', null), {}, 'Writes the memory.'),
  };
  const git = {
    branch: key(orOff(text), null, 'The branch to commit to. null is ouroboros/<run>.'),
    tag_on_accept: key(flag, true, 'Tag each accepted iteration ouroboros/<run>/ok-<n>.'),
    revert_on_reject: key(flag, true, 'Revert a rejected change. With false it stays, to be fixed forward.'),
    allow_dirty: key(flag, false, 'Start although the checkout has uncommitted changes.'),
    follow_base: key(flag, false, 'Merge in the branch that the run began from when it has moved, between iterations.'),
    pull_request: key(
      flag,
      false,
      'Keep one pull request up to date, or one for each task of a backlog, and act on its CI failures and review comments.',
    ),
    ci_wait: key(span, '30m', 'How long an accepted "done" waits for CI on the pull request.'),
    ci_poll: key(span, '1m', "How often the pull request's CI and comments are read."),
  };
  const stop = {
    after: key(orOff(span), null, 'Stop this long after the launch, downtime included.'),
    until: key(orOff(moment), null, 'Stop at this date and time, or when the clock next shows this time.'),
    max_iterations: key(orOff(count), null, 'Stop after this many iterations of this launch.'),
    max_usage: key(orOff(share), null, 'Stop at this fraction of any usage window of a day or longer.'),
    max_cost_usd: key(orOff(dollars), null, 'Stop once the run has cost this many US dollars.'),
    on_done_accepted: key(orOff(count), null, 'Stop after this many accepted "done" verdicts in a row.'),
    max_stuck: key(orOff(count), null, 'Stop after this many "stuck" verdicts in a row.'),
  };
  const graph = {
    reconcile_every: key(
      orOff(count),
      5,
      'Update the claims in the memory from its records after this many iterations that did work.',
    ),
    pressure: key(orOff(count), 3, 'Update the claims once this many records are waiting.'),
  };
  const backoff = list(duration).transform((waits) => (waits.length > 0 ? waits : [0]));
  const limits = {
    cooldown: key(span, '30m', 'How long a limit blocks a harness when no reset time is given. Doubles each time.'),
    max_cooldown: key(span, '3h', 'The longest that the cooldown can grow.'),
    transient_strikes: key(orOff(count), 3, 'After this many errors in a row, the next agent of the chain takes over.'),
    reserve: key(reserve(harnesses), {}, 'Stop using a harness past this fraction of a daily or weekly usage limit.'),
    grace: key(offIs(0, duration), '15s', 'Wait this long past a stated reset.'),
    backoff: key(
      backoff,
      ['5s', '1m', '2m', '5m', '10m'],
      'Waits after temporary errors, failed turns and stuck verdicts. The last repeats.',
    ),
    allow_overage: key(flag, false, 'Go on into paid extra usage.'),
    billing: key(
      choice(['auto', 'api']),
      'auto',
      'With auto a subscription wins over an API key; with api the key pays.',
    ),
  };
  const loop = {
    product_after: key(
      orOff(count),
      8,
      'Tell the agents that they are looping after this many iterations that change only bookkeeping files.',
    ),
    frontier_after: key(
      orOff(count),
      30,
      'Tell the agents that they are looping after this many iterations that change no claim and improve no metric.',
    ),
    escalate_every: key(orOff(count), 5, 'Escalate each time a loop has lasted this many more iterations.'),
    rotate: key(flag, true, 'Let an escalation move the actor to the next model in its chain.'),
    bookkeeping: key(
      list(text),
      ['.ouroboros/**', 'STATE.md', 'PLAN.md', 'ROADMAP.md'],
      'Globs of files whose changes are not progress.',
    ),
  };
  const worktree = {
    setup: key(orOff(text), null, 'A shell command, run once in a new worktree or clone.'),
    copy: key(list(text), ['.env*'], 'Globs of ignored files to carry into a new worktree.'),
  };
  const tasks = {
    parallel: key(count, 1, 'How many tasks are worked on at once.'),
    max_iterations: key(orOff(count), 5, 'A task that is not done after this many iterations has failed.'),
  };
  const report = {
    notify: key(
      offIs('none', choice(['auto', 'pushover', 'ntfy', 'webhook', 'none'])),
      'auto',
      'Where alerts go. auto uses the service that is set up.',
    ),
    every: key(orOff(span), '4h', 'Send a digest this often.'),
    on: key(list(choice([...USUAL_TRIGGERS, 'reject', 'revise'])), USUAL_TRIGGERS, 'The events that send an alert.'),
    silent_after: key(orOff(span), '2h', 'Alert when a running run has shown no activity for this long.'),
    max_chars: key(count, 1000, 'The longest a message may be.'),
    url: key(orOff(pageUrl), null, "Where the run's page is served. Alerts link to it."),
  };
  return section({
    run: key(runName, 'run', 'The name of the run.'),
    goal: key(text, '.ouroboros/goal.md', 'The path of the charter, from the root of the repository.'),
    critic: key(choice(['agent', 'rules']), 'agent', 'Who judges: agent, or rules, which call no model.'),
    scribe: key(
      choice(['agent', 'critic', 'rules']),
      'agent',
      'Who writes the memory: agent; critic, which saves one turn of three; or rules, which call no model.',
    ),
    idle_interval: key(
      offIs(0, duration),
      '30m',
      'How long to wait after an accepted "done" under the report_done policy.',
    ),
    memory_max: key(orOff(sizeLimit), null, 'The most RAM that a turn or a command may use, with its children.'),
    retention: key(orOff(span), '14d', "How long each iteration's transcripts and Temporal history are kept."),
    roles: key(section(roles), {}, 'The harness and model of each role.'),
    git: key(section(git), {}, 'The run branch.'),
    stop: key(section(stop), {}, 'What ends the run. The first condition to be met wins.'),
    graph: key(section(graph), {}, 'When records are folded into claims.'),
    limits: key(section(limits), {}, 'Usage limits and temporary errors.'),
    loop: key(section(loop), {}, 'Detecting iterations that make no progress. None of these ends a run.'),
    checks: key(checksSchema, [], 'Commands that the loop runs after each change. Breaking one rejects the change.'),
    metric: key(orOff(metricSchema), null, 'A number to improve. A change that makes it worse is reverted.'),
    protect: key(list(text), [], 'Globs of files that no agent may change.'),
    sandbox: key(sandboxSchema, {}, 'What agents and checks can reach. "sandbox: true" is short for enabled.'),
    worktree: key(section(worktree), {}, 'Preparing a worktree or clone for the run.'),
    tasks: key(section(tasks), {}, 'A backlog: run --tasks or run --issues.'),
    report: key(section(report), {}, 'Alerts and digests.'),
  });
}

function reserve(harnesses: readonly string[]): Value<Record<string, number>> {
  const share = orOff(aboveZero(fraction)).optional().describe('The fraction of a long window that the run may reach.');
  return section(Object.fromEntries(harnesses.map((name) => [name, share]))).transform((shares) =>
    Object.fromEntries(Object.entries(shares).filter((entry): entry is [string, number] => Boolean(entry[1]))),
  );
}
