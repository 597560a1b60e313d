// Each export is a flow: its name is what `-f` takes, and the workflow type that Temporal shows.
export { fixed_juice_ralph } from './fixed-juice-ralph.ts';
export { goal } from './goal.ts';
export { ralph_loop } from './ralph-loop.ts';
export { stateful_ralph } from './stateful-ralph.ts';
