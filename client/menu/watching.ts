import { type Command, Option } from 'commander';

const RUN = "a run's name (default: this checkout's latest run)";

/** The commands that show a run. None of them starts or resumes one. */
export function addWatching(program: Command): void {
  program
    .command('status')
    .description('Show what a run is for, how far it got and what is in the way')
    .argument('[run]', RUN)
    .option('--json', 'print JSON')
    .action(async (run, options) => (await import('../commands/status.ts')).status(run, options));
  program
    .command('list')
    .description('List the runs, newest first')
    .option('--json', 'print JSON')
    .action(async (options) => (await import('../commands/list.ts')).list(options));
  program
    .command('logs')
    .description('Print a line for each step of a run')
    .argument('[run]', RUN)
    .option('-f, --follow', 'print the current launch as it goes, until it stops')
    .addOption(
      new Option('--turn <n[:role]>', "print a turn's folder, prompt and answer, such as 12 or 12:critic").conflicts(
        'follow',
      ),
    )
    .option('--raw', 'with --turn: print everything that the harness printed')
    .action(async (run, options) => (await import('../commands/logs.ts')).logs(run, options));
  program
    .command('report')
    .description('Tell what happened, in Markdown')
    .argument('[run]', RUN)
    .option('--all', 'cut no list short')
    .option('--html <file>', "write the run's page as one self-contained file")
    .option('--json', 'print JSON')
    .action(async (run, options) => (await import('../commands/report.ts')).report(run, options));
  program
    .command('top')
    .description('Watch a run on the whole screen, with keys to pause, steer and stop it')
    .argument('[run]', RUN)
    .action(async (run) => (await import('../commands/top.ts')).top(run));
  program
    .command('ui')
    .description("Open Temporal's UI at a run")
    .argument('[run]', RUN)
    .action(async (run) => (await import('../commands/ui.ts')).ui(run));

  program
    .command('view')
    .description("Serve the run's live page, and print its URL")
    .argument('[run]', "the run's name (default: this checkout's latest)")
    .option('--port <number>', 'the port to listen on (default: any free one)')
    .option('--host <address>', 'listen here and not on loopback, such as 0.0.0.0 for a phone; the URL gets a token')
    .action(async (run, options) => (await import('../commands/view.ts')).view(run, options));

  program
    .command('watch')
    .description("Send a run's alerts and digests to your phone")
    .argument('[run]', RUN)
    .addOption(new Option('--test', "send one test message now, and report the service's answer").conflicts('once'))
    .option('--once', 'send what is due and a digest, and exit')
    .option('--console', 'print the messages instead of sending them')
    .action(async (run, options) => (await import('../commands/watch.ts')).watch(run, options));
}
