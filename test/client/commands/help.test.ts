import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { CLI, scratchHome } from '../../support/host.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';
import { plantLiveRun } from '../../worker/support.ts';

test('--help puts every command in a group, and ends with examples', async () => {
  const { stdout, exitCode } = await scratchHome().ouroboros(['--help']);

  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/Get ready:\n {2}demo .*Start a run:\n {2}run .*Look in:.*Steer:.*This machine:/s);
  expect(stdout).toMatch(/More:\n {2}help .*\n\nExamples:\n {2}ouroboros demo/);
  expect(stdout).not.toContain('__complete');
});

test('a mistyped command or flag suggests the right one', async () => {
  const home = scratchHome();
  for (const [args, meant] of [
    [['docter'], 'doctor'],
    [['skills', 'instal'], 'install'],
    [['run', '--work-tree'], '--worktree'],
  ]) {
    expect(await home.ouroboros(args)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(`mean ${meant}?`),
    });
  }
});

test('the bash script completes commands, flags, their values and the names of runs', async () => {
  const home = scratchHome();
  const bin = scratchFolder();
  writeFiles(bin, { ouroboros: `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n` });
  chmodSync(join(bin, 'ouroboros'), 0o755);
  plantLiveRun(home);
  const lines = {
    de: 'demo design',
    'skills ""': 'install help',
    'run --max-i': '--max-iterations',
    'design --harness c': 'claude codex',
    'status --json ""': 'night',
    'steer --run n': 'night',
    'status night ""': '',
    'completion z': 'zsh',
  };
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is the shell that expands this
  const tab = 'tab() { COMP_WORDS=(ouroboros "$@"); COMP_CWORD=$#; _ouroboros; echo "${COMPREPLY[*]}"; }';
  const script = ['eval "$(ouroboros completion bash)"', tab, ...Object.keys(lines).map((line) => `tab ${line}`)];

  const env = { ...home.env, PATH: `${bin}${delimiter}${process.env.PATH}` };
  const { stdout } = await execa('bash', ['-c', script.join('\n')], { env, lines: true, stdin: 'ignore' });

  expect(stdout).toEqual(Object.values(lines));
});
