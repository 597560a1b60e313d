import { Command } from 'commander';
import { version } from '../package.json';
import { refuseAgents } from './menu/agents.ts';
import { addExec } from './menu/exec.ts';
import { addHosting } from './menu/hosting.ts';
import { addJobs } from './menu/jobs.ts';
import { addLanding } from './menu/landing.ts';
import { addMemory } from './menu/memory.ts';
import { examples } from './menu/options.ts';
import { addRunning } from './menu/running.ts';
import { addScheduling } from './menu/scheduling.ts';
import { addSetup } from './menu/setup.ts';
import { addSteering } from './menu/steering.ts';
import { addWatching } from './menu/watching.ts';

const COMMAND_GROUPS = [
  addRunning,
  addSetup,
  addExec,
  addScheduling,
  addSteering,
  addWatching,
  addLanding,
  addMemory,
  addJobs,
  addHosting,
];

/** Each action imports its own code lazily, which keeps `--help` and `mem` fast. */
export function buildProgram(): Command {
  const program = new Command('ouroboros')
    .description('Run your coding agent all night.')
    .version(version)
    .showHelpAfterError('Add --help to see what is expected.')
    .hook('preAction', refuseAgents)
    .exitOverride();
  for (const add of COMMAND_GROUPS) add(program);
  arrangeHelp(program);
  return program;
}

/** In the order that a user needs them. */
const GROUPS = {
  'Get ready:': ['demo', 'init', 'design', 'doctor', 'skills'],
  'Start a run:': ['run', 'exec', 'schedule'],
  'Look in:': ['status', 'top', 'view', 'report', 'logs', 'list', 'watch', 'mem', 'job', 'ui'],
  'Steer:': ['steer', 'undo', 'charter', 'config', 'pause', 'resume', 'refresh', 'stop'],
  'Take the work:': ['land'],
  'This machine:': ['up', 'down', 'service', 'worker', 'clean', 'completion'],
};

/** Sorts the commands into groups, once all have been added. One that is in no group comes last. */
function arrangeHelp(program: Command): void {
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
      'demo                                    # watch a whole run in a minute, at no cost',
      'run "make the tests pass" --for 2h      # a goal in a sentence',
      'design && ouroboros run --until 07:30   # write a charter (goal file), and run all night',
      'report                                  # in the morning',
      'land                                    # the kept changes, on a branch to merge',
    ),
  );
}
