import type { Command } from 'commander';
import { examples } from './options.ts';

/** In the order that a user needs them. */
const GROUPS = {
  'Get ready:': ['demo', 'init', 'design', 'doctor', 'skills'],
  'Start a run:': ['run', 'exec'],
  'Look in:': ['status', 'top', 'view', 'report', 'logs', 'list', 'watch', 'mem', 'ui'],
  'Steer:': ['steer', 'charter', 'config', 'pause', 'resume', 'refresh', 'stop'],
  'This machine:': ['up', 'down', 'service', 'worker', 'clean', 'completion'],
};

/** Sorts the commands into groups, once all have been added. One that is in no group comes last. */
export function arrangeHelp(program: Command): void {
  const order = Object.values(GROUPS).flat();
  const rank = (command: Command): number =>
    order.includes(command.name()) ? order.indexOf(command.name()) : order.length;
  // Commander lists the groups in the order of their first commands.
  (program.commands as Command[]).sort((a, b) => rank(a) - rank(b));
  for (const command of program.commands) {
    command.helpGroup(Object.entries(GROUPS).find(([, names]) => names.includes(command.name()))?.[0] ?? 'More:');
  }
  program.commandsGroup('More:').helpCommand('help [command]', "Show a command's flags and examples");
  program.configureHelp({ subcommandTerm: (command) => command.name() });
  program.addHelpText(
    'after',
    examples(
      'demo                                    # see a night in a minute, at no cost',
      'run "make the tests pass" --for 2h      # a goal in a sentence',
      'design && ouroboros run --until 07:30   # a charter, and a whole night',
      'report                                  # in the morning',
    ),
  );
}
