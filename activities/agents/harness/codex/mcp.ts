import type { Environment } from '../../../store/environment.ts';
import { ask, option } from '../program.ts';
import { fields, list, parseFields, string } from '../stream/fields.ts';
import { profileIn } from './config.ts';

/** Apps and plugins bring MCP servers of their own. */
const NO_ADD_ONS = ['-c', 'features.apps=false', '-c', 'features.plugins=false'];

/**
 * Arguments that disable MCP servers, which run outside the sandbox, for a read-only turn. Codex has no one switch for
 * them, and merges an empty table into the user's, so each is switched off by name. One that `args` name is left alone.
 */
export async function withoutMcpServers(args: string[], env: Environment, cwd: string): Promise<string[]> {
  const words = args.join('\n');
  const profile = option('-p', profileIn(args));
  const { stdout } = await ask('codex', [...profile, 'mcp', 'list', '--json', ...NO_ADD_ONS], env, cwd);
  const off = list(parseFields(`{"servers":${stdout}}`).servers)
    .map(fields)
    .filter(({ name }) => !words.includes(`mcp_servers.${string(name)}.`))
    .map(({ name, transport }) => {
      // If the turn does not load the file that has the server, an entry with no transport would be fatal.
      const key = fields(transport).type === 'stdio' ? 'command' : 'url';
      return `${JSON.stringify(string(name))}={enabled=false,${key}=""}`;
    });
  // As one table, since a dotted key cannot hold a name with a dot in it.
  return [...NO_ADD_ONS, ...(off.length > 0 ? ['-c', `mcp_servers={${off.join(',')}}`] : [])];
}
