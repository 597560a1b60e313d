export { backlog } from './backlog.ts';
export { oneAgent as default } from './flows/one-agent.ts';
export { ouroboros } from './ouroboros.ts';
