import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { adapterFor, parseAgent } from '../../../../activities/agents/harness/registry.ts';
import { makeRepository, scratchFolder, writeFiles } from '../../../support/scratch.ts';
import { turnRequest } from './replay.ts';

/** A run that has no copy yet, as one that an older release launched. */
function runWith(files, variables = {}) {
  const root = scratchFolder();
  const [home, settings] = [join(root, 'home'), join(root, 'saved')];
  const cwd = makeRepository(join(root, 'repository'), { 'README.md': '', ...files });
  const site = { cwd, settings, scratch: root, env: { HOME: home, PATH: process.env.PATH, ...variables } };
  const critic = () => adapterFor('claude').invoke(turnRequest(parseAgent('claude'), { access: 'read' }), site);
  const instructions = async () => {
    const { args } = await critic();
    return readFileSync(args[args.indexOf('--append-system-prompt-file') + 1], 'utf8');
  };
  return { cwd, home, settings, critic, instructions };
}

test('the first turn makes the copy, later turns keep it, and a damaged one is made again', async () => {
  const run = runWith({ 'CLAUDE.md': 'Use tabs.' });
  await run.critic();
  writeFiles(run.cwd, { 'CLAUDE.md': 'Use spaces.' });

  expect(await run.instructions()).toContain('Use tabs.');
  writeFiles(run.settings, { 'claude/saved.json': '\0\0\0' });
  expect(await run.instructions()).toContain('Use spaces.');
});

test('a key stays withheld when the login that was found cannot be read any more', async () => {
  const run = runWith({}, { ANTHROPIC_API_KEY: 'made-up' });
  writeFiles(run.home, { '.claude/.credentials.json': '{"claudeAiOauth":{}}' });
  await run.critic();
  rmSync(run.home, { recursive: true });

  expect((await run.critic()).env).not.toHaveProperty('ANTHROPIC_API_KEY');
});

test("a monorepo's instructions are bounded, and the rest can be read from their copies", async () => {
  const packages = Array.from({ length: 20 }, (_, n) => [`p${n}/CLAUDE.md`, `Package ${n}. ${'x'.repeat(5000)}`]);
  const run = runWith({ 'CLAUDE.md': 'Use tabs.', ...Object.fromEntries(packages) });

  const text = await run.instructions();

  expect(text.length).toBeLessThan(40_000);
  expect(text).toContain('Use tabs.');
  const [, copy] = /p9\/CLAUDE\.md\n\n.*read its copy: (.*)/.exec(text);
  expect(readFileSync(copy, 'utf8')).toContain('Package 9.');
});
