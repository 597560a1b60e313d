import type { Command } from 'commander';
import { UsageError } from '../../core/errors.ts';
import type { PoolFlags } from '../launch/pool.ts';
import { allowingLists, examples } from './options.ts';

const NAME = "the name of the schedule's run";

/** Must run after `run` is added, because `schedule add` copies its flags. */
export function addScheduling(program: Command): void {
  const schedule = program.command('schedule').description('Start a run every night');
  const add = allowingLists(schedule.command('add'))
    .description("Add or replace a run's schedule. The run works in a worktree, and merges in its base branch")
    .usage('<when> [goal] [options]')
    .argument(
      '<when...>',
      '23:00, "weekdays 23:00" or five cron fields; optionally a time zone, and a goal as for "run"',
    )
    .addHelpText(
      'after',
      examples(
        'schedule add 23:00 --until 07:30',
        'schedule add weekdays 11pm Europe/Berlin @PLAN.md --for 6h --pr',
        'schedule add "0 2 * * 6" --tasks TASKS.md --for 2h',
      ),
    )
    .action(async (words: string[], flags: PoolFlags) => {
      if ((flags.pool ?? flags.repo ?? flags.ref) !== undefined)
        throw new UsageError(
          'A schedule runs on this machine, and not yet on a pool. Leave out --pool, --repo and --ref.',
        );
      await (await import('../commands/schedule/add.ts')).addSchedule(words, flags);
    });
  for (const option of program.commands.find((command) => command.name() === 'run')?.options ?? []) {
    if (/^(pool|repo|ref)$/.test(option.name())) add.addOption(program.createOption(option.flags).hideHelp());
    else if (!/^(foreground|require-done|json|allow-dirty)$/.test(option.name())) add.addOption(option);
  }

  schedule
    .command('list')
    .description("Show this machine's schedules, with the next and the last launch of each")
    .option('--json', 'print JSON')
    .action(async (options) => (await import('../commands/schedule/list.ts')).listSchedules(options));

  schedule
    .command('run')
    .description('Start a scheduled run now, with the current versions of its files')
    .argument('<name>', NAME)
    .action(async (name) => (await import('../commands/schedule/run.ts')).runSchedule(name));

  schedule
    .command('remove')
    .description('Remove a schedule and its stored environment; a live run continues')
    .argument('<name>', NAME)
    .action(async (name) => (await import('../commands/schedule/remove.ts')).remove(name));
}
