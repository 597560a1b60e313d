import { policyOf } from '../../activities/iteration/settings.ts';
import { parseConfig } from '../../core/config/parse.ts';

const entry = (harness, model = null, effort = null) => ({ harness, model, effort, args: [], command: null });

/** The policy that a config gives, for an actor's chain of `[harness, model, effort]` entries. */
export function policyFor(config = {}, actor = [['claude']]) {
  const parsed = parseConfig(JSON.stringify(config), {
    file: 'config.yml',
    harnesses: ['claude', 'codex', 'pi'],
  }).config;
  const chain = actor.map((each) => entry(...each));
  return policyOf({ config: parsed, chains: { actor: chain, critic: chain, scribe: chain }, deadline: null });
}
