import type { OneAgentFlow } from './flow.ts';

export const stateful_ralph: OneAgentFlow = {
  summary: 'one session, sent the task again each round',
  sessionSpan: Infinity,
  prompt: ({ task }) => task,
};
