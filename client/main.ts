#!/usr/bin/env node
import { CommanderError } from 'commander';
import { takeUntoldDamage } from '../activities/store/damage-log.ts';
import { hasCode, messageOf } from '../core/errors.ts';
import { buildProgram } from './program.ts';
import { complain, warn } from './terminal/output.ts';

process.stdout.on('error', (error) => process.exit(hasCode(error, 'EPIPE') ? process.exitCode : 1));

try {
  await buildProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    complain(process.env.OUROBOROS_DEBUG && error instanceof Error ? String(error.stack) : messageOf(error));
    // By name, because `status` is bundled apart, with a class of its own.
    process.exitCode = error instanceof Error && error.name === 'UsageError' ? 2 : 1;
  }
}
// An agent would use up what is meant for the user.
if (!process.env.OUROBOROS_ROLE) for (const text of takeUntoldDamage()) warn(text);
