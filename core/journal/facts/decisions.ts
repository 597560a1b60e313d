import type { RunView } from '../view.ts';

/** A question of the actor's that the critic answered for the user. */
export interface Decision {
  n: number;
  /** Empty when the critic answered without repeating it. */
  question: string;
  answer: string;
}

/** Oldest first. */
export function decisionsOf(view: RunView): Decision[] {
  return view.iterations.flatMap(({ n, critic }) => {
    if (!critic || (!critic.question && !critic.decision && critic.verdict !== 'answer')) return [];
    return [{ n, question: critic.question, answer: critic.decision || critic.reply || critic.reason }];
  });
}
