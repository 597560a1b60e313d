import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Invocation, TurnRequest, TurnSite } from '../../../process/turn.ts';
import { writeWhole } from '../../../store/files.ts';
import { without } from '../environment.ts';
import { option } from '../program.ts';
import { savedSettings } from '../saved-settings.ts';
import { payingKey, withoutLogins } from './billing.ts';
import { AGENT_FOLDER, INSTRUCTIONS_FILE, saveSettings } from './save-settings.ts';
import { USAGE_EXTENSION } from './usage.ts';

/**
 * Pi has no sandbox, so a read-only turn gets a shell only inside ours. `--approve` trusts the project's skills and settings. A read-only
 * turn declines even a saved trust, or it would load the extensions, skills and instructions that the actor left there.
 */
const ACCESS = {
  write: ['--approve'],
  read: ['--no-mcp', '--no-approve', '--no-context-files', '--no-skills'],
};

export async function invoke(request: TurnRequest, site: TurnSite): Promise<Invocation> {
  const { entry, access, billing } = request;
  const { folder, withheld, values } = await savedSettings('pi', site, saveSettings);
  const extension = join(site.scratch, 'pi-usage.mjs');
  writeWhole(extension, USAGE_EXTENSION);
  const instructions = join(folder, INSTRUCTIONS_FILE);
  // If the default provider's login is lost, Pi would move on to any provider that has a key.
  const isPinned = billing === 'auto' && values.model && !entry.args.some((arg) => /^--(?:provider|model)/.test(arg));
  const args = [
    ...['-p', '--mode', 'json', '-e', extension],
    ...(access === 'read' ? ['--tools', `read,grep,find,ls${site.sandboxHome ? ',bash' : ''}`] : []),
    ...ACCESS[access],
    ...(access === 'read' && existsSync(instructions) ? ['--append-system-prompt', instructions] : []),
    ...option('--model', entry.model ?? (isPinned ? `${values.provider}/${values.model}` : null)),
    ...option('--thinking', entry.effort),
    ...option('--session', request.resume?.session),
    ...entry.args,
  ];
  const env = {
    ...without(site.env, billing === 'auto' ? withheld : []),
    ...(access === 'read' && { PI_CODING_AGENT_DIR: join(folder, AGENT_FOLDER) }),
  };
  const paying = payingKey(entry, env, billing) ? withoutLogins(env, site.scratch) : env;
  return { file: 'pi', args, env: paying, stdin: request.prompt };
}
