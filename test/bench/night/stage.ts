import { chmodSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { commandLine } from '../../../core/shell.ts';
import { writeFiles } from '../../support/scratch.ts';
import { makeSite } from '../site.ts';

/** A site whose `claude` plays the script. With `guarded`, a wrapper gives it the timeout that its loop lacks. */
export function makeStage(script, { files = {}, guarded = false } = {}) {
  const site = makeSite({ ...script.project, ...files });
  const { folder, root, env } = site;
  const guard = guarded ? `timeout --verbose ${script.timeoutMs / 1000} ` : '';
  writeFiles(folder, {
    'script.json': JSON.stringify(script),
    turns: '',
    limit: '0',
    'bin/claude': `#!/bin/sh
case "$1" in
  --version) echo '2.1.0 (Claude Code)' ;;
  auth) echo '{"loggedIn": true, "authMethod": "claude.ai"}' ;;
  *) exec ${guard}${commandLine(process.execPath, script.agent, folder)} "$@" ;;
esac
`,
  });
  chmodSync(join(folder, 'bin/claude'), 0o755);

  /** What is committed at `HEAD`, whoever committed it. */
  async function landed() {
    const search = ['grep', '-h', '', 'HEAD', '--', 'changes'];
    const { stdout } = await execa('git', search, { cwd: root, env, extendEnv: false, lines: true, reject: false });
    const count = (word) => stdout.filter((line) => line === word).length;
    const written = readdirSync(join(root, 'changes')).filter((name) => name !== '.keep').length;
    return { good: count('good'), broken: count('broken'), uncommitted: written - stdout.length };
  }

  return {
    ...site,
    landed,
    /** Each working turn so far: its mishap, or `work`. */
    turns: () => readFileSync(join(folder, 'turns'), 'utf8').split('\n').slice(0, -1),
    limitedUntil: () => Number(readFileSync(join(folder, 'limit'), 'utf8')),
    /** Ends any turn that still runs. */
    close: () => rmSync(join(folder, 'script.json')),
  };
}
