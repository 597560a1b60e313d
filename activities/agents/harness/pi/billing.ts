import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { ChainEntry } from '../../../../core/chain-schema.ts';
import type { TurnRequest } from '../../../process/turn.ts';
import type { Environment } from '../../../store/environment.ts';
import { listFolder } from '../../../store/files.ts';
import { without } from '../environment.ts';
import { likelyProvider, piFolder } from './provider.ts';

/** The variable whose key must pay. By default, Pi prefers a stored login, which is what `auto` wants. */
export function payingKey(entry: ChainEntry, env: Environment, billing: TurnRequest['billing']): string | null {
  const provider = billing === 'api' ? likelyProvider(entry, env) : null;
  const variable = `${provider?.toUpperCase().replace(/\W/g, '_')}_API_KEY`;
  return provider && env[variable] ? variable : null;
}

/** Gives Pi a view of its folder without stored logins. Its `--api-key` flag would show the key to every user's `ps`. */
export function withoutLogins(env: Environment, scratch: string): Environment {
  const [real, view] = [resolve(piFolder(env)), join(scratch, 'pi-agent')];
  rmSync(view, { recursive: true, force: true });
  for (const folder of [join(real, 'sessions'), view]) mkdirSync(folder, { recursive: true });
  for (const name of listFolder(real)) {
    if (!name.startsWith('auth.json') && !name.endsWith('.lock')) symlinkSync(join(real, name), join(view, name));
  }
  return { ...without(env, /^ANTHROPIC_OAUTH_TOKEN$/), PI_CODING_AGENT_DIR: view };
}
