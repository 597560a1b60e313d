import type { OneAgentFlow } from './flow.ts';

export const goal: OneAgentFlow = {
  summary: "each round runs the task as the agent's own goal",
  asGoal: true,
  prompt: ({ task }) => task,
};
