import type { ChainEntry } from '../../../../core/chain-schema.ts';
import type { Environment } from '../../../store/environment.ts';
import { readSettings, settingsFolder } from '../environment.ts';
import { type Fields, parseFields, string } from '../stream/fields.ts';

/** The provider that the entry names, as `--provider NAME` or as the start of its model. */
export function namedProvider({ model, args }: ChainEntry): string | null {
  const flagged = /(?:^|\n)--provider[=\n]([\w.-]+)/.exec(args.join('\n'));
  return (flagged ?? /^([\w.-]+)\//.exec(model ?? ''))?.[1]?.toLowerCase() ?? null;
}

/** The provider that Pi will try first, where that can be told without asking it. */
export function likelyProvider(entry: ChainEntry, env: Environment): string | null {
  return namedProvider(entry) ?? (entry.model ? null : string(piFile(env, 'settings.json').defaultProvider) || null);
}

export function piFolder(env: Environment): string {
  return settingsFolder(env, 'PI_CODING_AGENT_DIR', '.pi/agent');
}

export function piFile(env: Environment, name: string): Fields {
  return parseFields(readSettings(piFolder(env), name));
}
