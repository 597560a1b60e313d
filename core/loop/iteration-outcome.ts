/** What became of an iteration's work, in the order that views list them. */
export const ITERATION_OUTCOMES = ['kept', 'held', 'reverted', 'unchanged', 'failed'] as const;
export type IterationOutcome = (typeof ITERATION_OUTCOMES)[number];

/** Whether the work stays in the tree, reviewed or not. */
export function staysInTree(outcome: IterationOutcome | null): boolean {
  return outcome === 'kept' || outcome === 'held';
}
