import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { commandLine } from '../../../core/shell.ts';
import { scratchFolder, until, writeFiles } from '../scratch.ts';

const CLI = fileURLToPath(new URL('cli.mjs', import.meta.url));

/**
 * A `claude` that is logged in, for a test that needs tokens, sessions or efforts. Give `env` to the command.
 * `script` is an arrow function that runs in the agent's own process, so it can use only its argument (see cli.mjs).
 */
export function fakeClaude(script = () => {}) {
  const folder = scratchFolder();
  const play = (next) => writeFiles(folder, { 'script.mjs': `export const script = ${next};` });
  play(script);
  mkdirSync(join(folder, 'sessions'));
  writeFiles(folder, {
    'calls.jsonl': '',
    'bin/claude': `#!/bin/sh
case "$1" in
  --version) echo '2.1.0 (Claude Code)' ;;
  auth) echo '{"loggedIn": true, "authMethod": "claude.ai"}' ;;
  *) exec ${commandLine(process.execPath, CLI, folder)} "$@" ;;
esac
`,
  });
  chmodSync(join(folder, 'bin/claude'), 0o755);

  return {
    env: { PATH: `${join(folder, 'bin')}${delimiter}${process.env.PATH}`, CLAUDE_CONFIG_DIR: folder },
    play,
    calls: () => readFileSync(join(folder, 'calls.jsonl'), 'utf8').split('\n').slice(0, -1).map(JSON.parse),
    loseSession: (session) => rmSync(join(folder, 'sessions', session)),
    reached: (gate) => until(() => existsSync(join(folder, `at-${gate}`))),
    open: (gate) => writeFiles(folder, { [`open-${gate}`]: '' }),
  };
}
