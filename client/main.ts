#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { hasCode, messageOf, UsageError } from '../core/errors.ts';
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
import { complain } from './terminal/output.ts';

// The menus only describe commands. Each action imports its own code, which keeps `--help` and `mem` quick.
const program = new Command('ouroboros')
  .description('Run your coding agent all night.')
  .version(version)
  .showHelpAfterError('Add --help to see what is expected.')
  .exitOverride();
for (const add of [addRunning, addSetup, addExec, addSteering, addWatching, addPage, addAlerts, addMemory, addHosting])
  add(program);
arrangeHelp(program);

process.stdout.on('error', (error) => process.exit(hasCode(error, 'EPIPE') ? 0 : 1));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    complain(process.env.OUROBOROS_DEBUG && error instanceof Error ? String(error.stack) : messageOf(error));
    process.exitCode = error instanceof UsageError ? 2 : 1;
  }
}
