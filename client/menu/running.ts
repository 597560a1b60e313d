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
    .description('Write a config and a charter template; overwrites nothing')
    .action(async () => (await import('../commands/init.ts')).init());

  withStopOptions(allowingLists(program.command('run')))
    .description('Start or continue a run in the background')
    .argument('[goal]', 'a goal in place of a charter: a sentence, a list of boxes, or @FILE')
    .option('--run-name <name>', 'the name of the run, and of its branch ouroboros/<name>')
    .option('--charter <file>', 'another charter than the one in .ouroboros/')
    .option('--config <file>', 'another config than .ouroboros/config.yml')
    .option('--tasks <file>', 'a backlog: do each task of this file, and merge the results')
    .option('--issues <label>', 'a backlog of the open GitHub issues that have this label')
    .option('--parallel <n>', 'how many tasks of a backlog are worked on at once')
    .option('--harness <name>', 'the harness for every role')
    .option('--model <name>', 'the model for every role')
    .option('--actor <agent>', 'harness[/model][:effort]')
    .option('--critic <agent>', 'harness[/model][:effort], "rules" or "agent"')
    .option('--scribe <agent>', 'the same, or "critic", which saves one turn of three')
    .option('--allow-dirty', 'commit uncommitted changes on the run branch first')
    .option('--follow-base', 'merge in the branch that the run began from, when it moves')
    .option('--worktree', 'work in a worktree, and leave this checkout to you')
    .option('--sandbox', 'confine agents and checks to the checkout, without your credentials')
    .option('--pr', 'keep a pull request up to date, and see it through CI and review')
    .option('--shared', 'take steering and charters from anyone on the cluster')
    .option('--pool <name>', "run it on a team's workers, not here")
    .option('--repo <url>', "the repository that the pool's worker clones and pushes to")
    .option('--ref <name>', 'the branch or tag that it starts from')
    .option('--foreground', 'follow the run to its end')
    .option('--require-done', 'with --foreground: exit 1 unless every criterion is met')
    .option('--json', 'print the status as JSON, and all else to stderr')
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
