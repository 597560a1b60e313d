export { backlog } from './backlog.ts';
export { oneAgent as default } from './flows/one-agent.ts';
export { userFlow } from './flows/user-flow.ts';
export { ouroboros } from './ouroboros.ts';
export { scheduledLaunch } from './scheduled-launch.ts';
