import type { OneAgentFlow } from './flow.ts';

export const ralph_loop: OneAgentFlow = {
  summary: 'the task is the whole prompt, in a new session each round',
  prompt: ({ task }) => task,
};
