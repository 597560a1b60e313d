import type { Command } from 'commander';
import { examples, RUN_HELP } from './options.ts';

export function addJobs(program: Command): void {
  const job = program.command('job').description("Manage jobs: long commands that outlive an actor's turn");

  job
    .command('start')
    .description('For the actor: run a command in a copy of the checkout, and give its result to a later turn')
    .usage('<name> [options] -- <command...>')
    .argument('<name>', 'letters, digits, "-", "_" and "."')
    .argument('<command...>', 'a program and its arguments, or one quoted line for the shell')
    .option('--wait', 'start no iteration until the job has ended')
    .option('--timeout <duration>', 'end it after this long (default: 4h)')
    .addHelpText(
      'after',
      examples('job start train --wait --timeout 6h -- python train.py', 'job start build -- "make && make check"'),
    )
    .action(async (name, command, options) => (await import('../commands/job.ts')).start(name, command, options));

  job
    .command('wait')
    .description('For the actor: start no further iteration until a running job has ended')
    .argument('<name>')
    .action(async (name) => (await import('../commands/job.ts')).wait(name));

  job
    .command('list')
    .description("List the run's jobs, and where their outputs are")
    .option('--run <run>', RUN_HELP)
    .option('--json', 'print JSON')
    .action(async (options) => (await import('../commands/job.ts')).list(options));

  job
    .command('logs')
    .description("Print the end of a job's log")
    .argument('<name>')
    .option('--lines <count>', 'how many lines', '100')
    .option('--run <run>', RUN_HELP)
    .addHelpText('after', examples('job logs train', 'job logs train --lines 5000'))
    .action(async (name, options) => (await import('../commands/job.ts')).logs(name, options));

  job
    .command('stop')
    .description('Stop a job, and keep its output')
    .argument('<name>')
    .option('--run <run>', RUN_HELP)
    .action(async (name, options) => (await import('../commands/job.ts')).stop(name, options));
}
