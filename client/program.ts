import { Command } from 'commander';
import { version } from '../package.json';
import { addAlerts } from './menu/alerts.ts';
import { addExec } from './menu/exec.ts';
import { arrangeHelp } from './menu/help.ts';
import { addHosting } from './menu/hosting.ts';
import { addMemory } from './menu/memory.ts';
import { addPage } from './menu/page.ts';
import { addRunning } from './menu/running.ts';
import { addSetup } from './menu/setup.ts';
import { addSteering } from './menu/steering.ts';
import { addWatching } from './menu/watching.ts';

const MENUS = [addRunning, addSetup, addExec, addSteering, addWatching, addPage, addAlerts, addMemory, addHosting];

/** The menus only describe commands. Each action imports its own code, which keeps `--help` and `mem` quick. */
export function buildProgram(): Command {
  const program = new Command('ouroboros')
    .description('Run your coding agent all night.')
    .version(version)
    .showHelpAfterError('Add --help to see what is expected.')
    .exitOverride();
  for (const add of MENUS) add(program);
  arrangeHelp(program);
  return program;
}
