import type { Command } from 'commander';
import { UsageError } from '../../core/errors.ts';
import type { RunOptions } from '../commands/run.ts';
import { allowingLists, examples, withStopOptions } from './options.ts';

export function addRunning(program: Command): void {
  program
    .command('demo')
    .description('Watch a whole run on a scratch repository, with a scripted agent')
    .action(async () => (await import('../commands/demo.ts')).demo());

  program
    .command('init')
    .description('Write a config and a template for the charter (goal file)')
    .action(async () => (await import('../commands/init.ts')).init());

  withStopOptions(allowingLists(program.command('run')))
    .description('Start or continue a run in the background')
    .argument('[goal]', 'a sentence, a Markdown checklist or @FILE (default: the charter, .ouroboros/goal.md)')
    .option('--run-name <name>', 'the name of the run, and of its branch ouroboros/<name>')
    .option('--charter <file>', 'use this charter instead of .ouroboros/goal.md')
    .option('--config <file>', 'use this config instead of .ouroboros/config.yml')
    .option('--tasks <file>', 'a backlog: do each task of this file, and merge the results')
    .option('--issues <label>', 'a backlog of the open GitHub issues that have this label')
    .option('--parallel <n>', 'how many tasks of a backlog are worked on at once')
    .option('--harness <name>', 'the agent CLI for every role, such as claude, codex or pi')
    .option('--model <name>', 'the model for every role')
    .option('--actor <agent>', 'the agent that does the work: harness[/model][:effort]')
    .option('--critic <agent>', 'who reviews it: harness[/model][:effort], "agent", or "rules" for no model')
    .option('--scribe <agent>', 'who writes the memory: as --critic, or "critic" to save a turn per iteration')
    .option('--allow-dirty', 'commit uncommitted changes on the run branch first')
    .option('--follow-base', 'merge in the branch that the run began from, when it moves')
    .option('--worktree', 'work in a worktree, so that you can keep using this checkout')
    .option('--sandbox', 'confine agents and checks to the checkout, without your credentials')
    .option('--pr', 'keep a pull request up to date, and act on its CI failures and review comments')
    .option('--shared', 'let anyone on the Temporal cluster steer it or change its charter')
    .option('--pool <name>', "run it on a team's workers, not here")
    .option('--repo <url>', "the repository that the pool's worker clones and pushes to")
    .option('--ref <name>', 'the branch or tag that it starts from')
    .option('--foreground', 'follow the run to its end')
    .option('--require-done', 'with --foreground: exit 1 unless every criterion is met')
    .option('--json', 'print the status as JSON, and everything else on stderr')
    .addHelpText(
      'after',
      examples(
        'run --for 8h',
        'run "make the parser twice as fast" --for 2h',
        'run @PLAN.md --for 8h',
        'run --tasks TASKS.md --parallel 4',
        'run --until 07:30 --max-usage 80% --worktree',
        'run --pool night --repo git@example.com:team/app.git --for 8h',
      ),
    )
    .allowExcessArguments()
    .action(async (goal: string | undefined, flags: RunOptions, { args }: Command) => {
      if (args.length > 1)
        throw new UsageError(`Expected one goal, found ${args.length} arguments. Put the goal in quotes.`);
      await (await import('../commands/run.ts')).run(goal, flags);
    });
}
