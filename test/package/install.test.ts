// Installs are slow, so each way of installing is tried once, and the global install from git under both npms.
import { existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, test } from 'vitest';
import { installRealClis } from '../../scripts/real-clis.mjs';
import { EXAMPLES } from '../support/flow-examples.ts';
import { night } from '../support/night.ts';
import { git, removeFolder, until, writeFiles } from '../support/scratch.ts';
import { machine, makeCache, publishSource } from './machine.ts';

const shelf = realpathSync(mkdtempSync(join(tmpdir(), 'ouroboros-package-')));
afterAll(() => removeFolder(shelf));

const cache = makeCache(join(shelf, 'cache'));
const tarball = join(shelf, 'ouroboros-loop-1.0.0.tgz');
publishSource(join(shelf, 'older'), '1.0.0');
const gitUrl = publishSource(join(shelf, 'newer'), '1.0.1');

/** The demo, and a run in a repository of the user's, with the prompts, the page and the skills that they need. */
async function expectWorking(user, command) {
  expect((await user.run([...command, 'demo'])).stdout).toContain('What to look at');

  const run = night({ home: user.homeThrough(command) });
  await run.ouroboros('run', '--max-iterations', '1', '--foreground');
  expect(run.git('log', '--format=%s', '--', 'work-1.txt')).toBe('Add work 1');
  for (const role of ['actor', 'critic', 'scribe']) expect(run.prompt(role, 1)).toContain(`# You are the ${role}`);

  // The host's own copy of the package, which spares npx its look-up.
  const ouroboros = (...args) => user.run([join(user.home.folder, 'bin/ouroboros'), ...args], { cwd: run.root });
  await ouroboros('report', '--html', 'page.html');
  expect(run.read('page.html')).toMatch(/<style.*<script/s);
  await ouroboros('skills', 'install');
  expect(run.read('.agents/skills/ouroboros-design/SKILL.md')).toContain('# Design a charter with me');
}

test('in a fresh clone, npm start and npm test do all the set-up, and npm pack makes the package', async () => {
  const user = machine({ cache });
  git(user.folder, 'clone', '-q', join(shelf, 'older'), 'clone');
  const cwd = join(user.folder, 'clone');

  expect((await user.run(['npm', 'start'], { cwd })).stdout).toContain('What to look at');
  rmSync(join(cwd, 'dist'), { recursive: true });
  const tested = await user.run(['npm', 'test', '--', 'test/client/commands/help.test.ts', '-t', 'mistyped'], { cwd });
  expect(tested.stdout).toContain('1 passed');
  expect(tested.stderr).not.toContain('Installing the dependencies');

  rmSync(join(cwd, 'dist'), { recursive: true });
  const { stdout } = await user.run(['npm', 'pack', '--json', '--pack-destination', shelf], { cwd });
  const tops = new Set(JSON.parse(stdout)[0].files.map(({ path }) => path.split('/')[0]));
  expect([...tops].filter((name) => name !== 'README.md').sort()).toEqual(['LICENSE', 'dist', 'docs', 'package.json']);
  const filters = JSON.parse(stdout)[0].files.filter(({ path }) => path.startsWith('dist/apply-seccomp-'));
  expect(filters.map(({ mode }) => mode & 0o111)).toEqual([0o111, 0o111]);
  const licences = readFileSync(join(cwd, 'dist/LICENSES.txt'), 'utf8');
  for (const name of ['commander', 'preact', '@temporalio/workflow'])
    expect(licences).toMatch(new RegExp(`^${name} [\\d.]+ \\(MIT\\).*\\n\\n[^]{0,400}Permission is hereby`, 'm'));
  expect(git(cwd, 'status', '--porcelain')).toBe('');
});

test('the packed package works globally, and an upgrade from git takes over a turn in flight', async () => {
  const user = machine({ cache });
  await user.run(['npm', 'install', '--global', tarball]);
  await expectWorking(user, ['ouroboros']);
  const run = night({
    home: user.homeThrough(['ouroboros']),
    script: { actor: async ({ n, gate }) => void (n === 1 && (await gate('mid-turn'))) },
  });
  await run.ouroboros('run', '--max-iterations', '2');
  await run.reached('mid-turn');
  const before = user.home.state().pids;

  await user.run(['npm', 'uninstall', '--global', 'ouroboros-loop']);
  await user.run(['npm', 'install', '--global', gitUrl]);
  expect(await run.ouroboros('up')).toContain('Restarting the host on this build of Ouroboros 1.0.1');
  run.open('mid-turn');

  expect((await run.stopped()).iterations).toMatchObject([{ outcome: 'kept' }, { outcome: 'kept' }]);
  expect(run.calls().map(({ n, role }) => `${n} ${role}`)).toEqual(
    [1, 2].flatMap((n) => ['actor', 'critic', 'scribe'].map((role) => `${n} ${role}`)),
  );
  expect(user.home.state().pids.worker).not.toBe(before.worker);
  const shim = join(user.home.folder, 'bin/ouroboros');
  await until(async () => (await user.run([shim, '--version'])).stdout === '1.0.1');
  await expectWorking(user, ['ouroboros']);
});

test("installed in a project, the package runs the manual's flows with no build, and its types check them", async () => {
  const user = machine({ cache });
  const command = [join(user.folder, 'node_modules/.bin/ouroboros')];
  const wrong = EXAMPLES['review.mjs'].replace('readOnly', 'readonly');
  writeFiles(user.folder, { ...EXAMPLES, 'wrong.mjs': wrong, 'package.json': '{}' });
  await user.run(['npm', 'install', '--save-dev', tarball]);
  const tsc = fileURLToPath(new URL('../../node_modules/.bin/tsc', import.meta.url));
  const flags = ['--noEmit', '--strict', '--allowJs', '--checkJs', '--module', 'nodenext'];

  const { stdout } = await user.run([tsc, ...flags, ...Object.keys(EXAMPLES), 'wrong.mjs'], { reject: false });
  expect(Object.keys(EXAMPLES)).toHaveLength(3);
  expect(stdout.split('\n')).toEqual([expect.stringMatching(/^wrong.mjs.*'readonly' does not exist/)]);

  const run = night({ home: user.homeThrough(command), script: { critic: () => ({ done: true, missing: '' }) } });
  await run.ouroboros('exec', '-f', join(user.folder, 'review.mjs'), '-a', 'command', '-a', 'reviewer=command', 'Go.');
  expect(await run.status()).toMatchObject({ stopReason: 'done', iteration: 1 });
});

test('the package works through npx from git', async () => {
  const user = machine({ cache });
  await expectWorking(user, ['npx', '--yes', gitUrl]);
  expect(readdirSync(join(user.prefix, 'lib'))).toEqual([]);
});

test('on Node 22, the package works globally from git', async () => {
  const user = machine({ cache, node: installRealClis().node });
  expect(Number.parseInt((await user.run(['node', '-p', 'process.versions.node'])).stdout, 10)).toBeGreaterThan(21);
  await user.run(['npm', 'install', '--global', gitUrl]);
  await expectWorking(user, ['ouroboros']);
  expect(existsSync(join(user.prefix, 'lib/node_modules/ouroboros-loop/node_modules/esbuild'))).toBe(false);
});

test('on Node 22, the packed package works through npx', async () => {
  await expectWorking(machine({ cache, node: installRealClis().node }), ['npx', '--yes', `file:${tarball}`]);
});
