import { type Command, Option } from 'commander';
import { runCommand } from './options.ts';

/** The commands that show a run. None of them starts or resumes one. */
export function addWatching(program: Command): void {
  runCommand(program, 'status', "Show a run's goal, its progress and anything that blocks it")
    .option('--json', 'print JSON')
    .action(async (run, options) => (await import('../commands/status.ts')).status(run, options));
  program
    .command('list')
    .description('List the runs, newest first')
    .option('--json', 'print JSON')
    .action(async (options) => (await import('../commands/list.ts')).list(options));
  runCommand(program, 'logs', 'Print a line for each step of a run')
    .option('-f, --follow', 'print the current launch as it goes, until it stops')
    .addOption(
      new Option('--turn <n[:role]>', "print a turn's folder, prompt and answer, such as 12 or 12:critic").conflicts(
        'follow',
      ),
    )
    .option('--raw', 'with --turn: print everything that the harness printed')
    .action(async (run, options) => (await import('../commands/logs.ts')).logs(run, options));
  runCommand(program, 'report', 'Print a report of the run, in Markdown')
    .option('--all', 'print every list in full')
    .option('--html <file>', "write the run's page as one self-contained file")
    .option('--json', 'print JSON')
    .action(async (run, options) => (await import('../commands/report.ts')).report(run, options));
  runCommand(program, 'top', 'Watch a run full-screen, with keys to pause, steer and stop it').action(async (run) =>
    (await import('../commands/top.ts')).top(run),
  );
  runCommand(program, 'ui', "Open a run's workflow in Temporal's web UI").action(async (run) =>
    (await import('../commands/ui.ts')).ui(run),
  );

  runCommand(program, 'view', "Serve the run's live page, and print its URL")
    .option('--port <number>', 'the port to listen on (default: any free one)')
    .option(
      '--host <address>',
      'listen on this address instead of localhost, such as 0.0.0.0 for a phone; the URL gets a token',
    )
    .option('--control', 'give the page buttons to pause, steer, stop and undo; the URL gets a token')
    .action(async (run, options) => (await import('../commands/view.ts')).view(run, options));

  runCommand(program, 'watch', "Send a run's alerts and periodic digests to your phone or chat")
    .addOption(new Option('--test', "send one test message now, and report the service's answer").conflicts('once'))
    .option('--once', 'send pending alerts and a digest, and exit')
    .option('--console', 'print the messages instead of sending them')
    .action(async (run, options) => (await import('../commands/watch.ts')).watch(run, options));
}
