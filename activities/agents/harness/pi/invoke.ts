import { join } from 'node:path';
import type { Invocation, TurnRequest, TurnSite } from '../../../process/turn.ts';
import { writeWhole } from '../../../store/files.ts';
import { option } from '../program.ts';
import { payingKey, withoutLogins } from './billing.ts';
import { USAGE_EXTENSION } from './usage.ts';

/**
 * Pi has no sandbox, so a read-only turn gets no shell. `--approve` trusts the project's skills and settings. Such a
 * turn declines even a saved trust, or it would run the extensions and the system prompt that the actor left there.
 */
const ACCESS = { write: ['--approve'], read: ['--tools', 'read,grep,find,ls', '--no-mcp', '--no-approve'] };

export async function invoke(request: TurnRequest, site: TurnSite): Promise<Invocation> {
  const { entry } = request;
  const extension = join(site.scratch, 'pi-usage.mjs');
  writeWhole(extension, USAGE_EXTENSION);
  const args = [
    ...['-p', '--mode', 'json', '-e', extension],
    ...ACCESS[request.access],
    ...option('--model', entry.model),
    ...option('--thinking', entry.effort),
    ...option('--session', request.resume?.session),
    ...entry.args,
  ];
  const env = payingKey(entry, site.env, request.billing) ? withoutLogins(site.env, site.scratch) : site.env;
  return { file: 'pi', args, env, stdin: request.prompt };
}
