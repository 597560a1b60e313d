import type { Command } from 'commander';
import { UsageError } from '../../core/errors.ts';

/** An agent must not stop or redirect its own run, or start one that outlives it, with the command on its `PATH`. */
const OWNER_ONLY =
  /^(run|exec|schedule|land|design|steer|undo|charter|config|pause|resume|refresh|stop|watch|down|worker|clean)$/;

/** Refuses what an agent may not run, before the command's own code is loaded. */
export function refuseAgents(_: Command, action: Command): void {
  const role = process.env.OUROBOROS_ROLE;
  if (!role) return;
  const command = (action.parent?.parent ? action.parent : action).name();
  if (command === 'mem') requireReading(role, action.name());
  if (!OWNER_ONLY.test(command)) return;
  const typed = command === 'config' ? 'config apply' : command;
  throw new UsageError(
    `The ${role} may not run "ouroboros ${typed}" (OUROBOROS_ROLE is set). Only the owner starts or steers a run.`,
  );
}

/** Agents may only read, so that a live run's memory has one writer. */
function requireReading(role: string, verb: string): void {
  const allowed = role === 'critic' || role === 'scribe' ? ['orient', 'show', 'check'] : ['orient', 'show'];
  if (allowed.includes(verb)) return;
  throw new UsageError(
    `the ${role} may not run "mem ${verb}" (OUROBOROS_ROLE is set), only ${allowed.join(', ')}. ` +
      "The loop keeps the memory, from the scribe's answer: put what should be remembered in your own answer.",
  );
}
