import { formatSpan, oneLine } from '../../text.ts';
import type { RunView } from '../view.ts';
import type { Need } from './needs.ts';

type Stuck = { agentFailed?: boolean };

/** What the user must fix before a stuck round can go on. */
export function stuckPart({ agentFailed }: Stuck): string {
  return agentFailed ? 'agent' : 'flow';
}

export function howToUnstick({ agentFailed }: Stuck): string {
  return `Fix ${agentFailed ? 'what makes the agent fail' : 'the file'}, and run the same "ouroboros exec" command again.`;
}

export function userFlowNeed({ userFlow }: RunView): Need[] {
  if (!userFlow?.stuck) return [];
  const { n, problem } = userFlow.stuck;
  return [
    {
      kind: 'flow',
      text: `Round ${n} is stuck. ${oneLine(problem, 800)} ${howToUnstick(userFlow.stuck)}`,
      command: null,
    },
  ];
}

/** What a user's flow is doing in a round, while no agent runs. */
export function userFlowActivity({ calls, returned }: NonNullable<RunView['userFlow']>, now: number): string {
  const call = calls.at(-1);
  if (call?.kind !== 'sh' || call.result) return returned ? 'ending the round' : "running the flow's code";
  return `running ${call.summary ? `\`${call.summary}\`` : 'a command'} for ${formatSpan(now - call.since)}`;
}
