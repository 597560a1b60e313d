import { execFileSync } from 'node:child_process';
import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';

/**
 * Variables for a machine whose `PATH` has git, Node and a shell, and no agent CLI but a stand-in for Claude Code:
 * `claude` is the shell code that runs for anything other than its version and its login.
 */
export function bareMachine({ claude, loggedIn = true } = {}) {
  const folder = scratchFolder();
  for (const name of ['git', 'sh', 'rm'])
    symlinkSync(execFileSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).trim(), join(folder, name));
  symlinkSync(process.execPath, join(folder, 'node'));
  if (claude !== undefined) {
    const status = JSON.stringify({ loggedIn, authMethod: 'claude.ai' });
    const cases = `--version) echo 2.1.358;;\nauth) echo '${status}';;\n*) ${claude};;`;
    writeFiles(folder, { claude: `#!/bin/sh\ncase "$1" in\n${cases}\nesac\n` });
    chmodSync(join(folder, 'claude'), 0o755);
  }
  return { PATH: folder, HOME: scratchFolder(), ANTHROPIC_API_KEY: '', ANTHROPIC_AUTH_TOKEN: '' };
}
