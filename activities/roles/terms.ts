import type { Config } from '../../core/config/schema.ts';
import { bullets } from './prompt.ts';

/** What the loop enforces by itself. The critic needs it too, or it would ask for work that cannot be kept. */
export function terms({ checks, metric, protect, git }: Config): string {
  const better = metric?.goal === 'min' ? 'lower' : 'higher';
  const lines = [
    ...checks.map(
      ({ run }) =>
        `The loop runs \`${run}\` after the turn. If it passed before and fails now, the change is rejected.`,
    ),
    metric &&
      `The loop measures \`${metric.run}\`, where ${better} is better. A change that ${metric.require_gain ? 'does not improve it by more than its noise is rejected, whatever else it does' : 'makes it worse is rejected'}.`,
    protect.length > 0 && `Changes to these paths are undone: ${protect.join(', ')}`,
    !git.revert_on_reject &&
      'In this run a rejected change is not reverted. It stays in the tree, to be fixed forward.',
  ];
  return bullets(lines.filter((line) => typeof line === 'string'));
}
