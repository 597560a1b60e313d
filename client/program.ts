import { Command } from 'commander';
import { version } from '../package.json';
import { addExec } from './menu/exec.ts';
import { arrangeHelp } from './menu/help.ts';
import { addHosting } from './menu/hosting.ts';
import { addMemory } from './menu/memory.ts';
import { addRunning } from './menu/running.ts';
import { addSetup } from './menu/setup.ts';
import { addSteering } from './menu/steering.ts';
import { addWatching } from './menu/watching.ts';

const COMMAND_GROUPS = [addRunning, addSetup, addExec, addSteering, addWatching, addMemory, addHosting];

/** Each action imports its own code lazily, which keeps `--help` and `mem` fast. */
export function buildProgram(): Command {
  const program = new Command('ouroboros')
    .description('Run your coding agent all night.')
    .version(version)
    .showHelpAfterError('Add --help to see what is expected.')
    .exitOverride();
  for (const add of COMMAND_GROUPS) add(program);
  arrangeHelp(program);
  return program;
}
