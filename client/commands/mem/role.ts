import { UsageError } from '../../../core/errors.ts';

/** Agents may only read, so that a live run's memory has one writer. */
export function requireAllowed(verb: string): void {
  const role = process.env.OUROBOROS_ROLE;
  const allowed = role === 'critic' || role === 'scribe' ? ['orient', 'show', 'check'] : ['orient', 'show'];
  if (!role || allowed.includes(verb)) return;
  throw new UsageError(
    `the ${role} may not run "mem ${verb}" (OUROBOROS_ROLE is set), only ${allowed.join(', ')}. ` +
      "The loop keeps the memory, from the scribe's answer: put what should be remembered in your own answer.",
  );
}
