import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HARNESS_NAMES } from '../../../activities/agents/harness/registry.ts';
import { readCharter, readConfig } from '../../../activities/launch/user-files.ts';
import interview from '../../../client/design/interview.md';
import { parseCharter } from '../../../core/charter/parse.ts';
import { charterWarnings } from '../../../core/charter/warnings.ts';
import { parseConfig } from '../../../core/config/parse.ts';
import { scratchHome } from '../../support/host.ts';
import { CHARTER, night } from '../../support/night.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';
import { bareMachine } from './bare.ts';

const GOAL = '.ouroboros/goal.md';
const NODE_PROJECT = { 'package.json': '{ "scripts": { "test": "node --test" } }', 'package-lock.json': '{}' };

const project = ({ claude, loggedIn, charter = null } = {}) =>
  night({ home: scratchHome(), env: bareMachine({ claude, loggedIn }), config: null, charter, files: NODE_PROJECT });
const answering = (run, ...lines) => run.attempt(['design'], { input: lines.map((line) => `${line}\n`).join('') });
const copyNamedIn = (stdout) => readFileSync(/earlier .ouroboros\/goal.md is kept as (.*)/.exec(stdout)[1], 'utf8');

test('init proposes the agents and commands that it finds, and overwrites nothing', async () => {
  const run = project({ claude: 'exit 1' });

  expect(await run.ouroboros('init')).toMatch(/two model turns an iteration, not three.*scribe: critic/);

  expect(readConfig(run.root).config).toMatchObject({
    roles: { actor: { harness: 'claude' } },
    scribe: 'agent',
    checks: [{ run: 'npm test' }],
    worktree: { setup: 'npm ci' },
  });
  expect(run.read(GOAL)).toContain('<fill in');
  writeFiles(run.root, { [GOAL]: CHARTER, '.ouroboros/config.yml': 'run: mine\n' });
  expect(await run.ouroboros('init')).toMatch(/^Kept .*\nKept /);
  expect([run.read(GOAL), run.read('.ouroboros/config.yml')]).toEqual([CHARTER, 'run: mine\n']);
  expect(await run.attempt(['init'], { cwd: scratchFolder() })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('git init'),
  });
});

test('the charter and config that the interview teaches are valid, and draw no advice', () => {
  const example = (language) => new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 's').exec(interview)[1];

  const charter = parseCharter(example('markdown'), GOAL);

  expect(charter.criteria.map(({ check }) => check !== null)).toEqual([true, true, false]);
  expect(charterWarnings(charter)).toEqual([]);
  expect(parseConfig(example('yaml'), { file: 'config', harnesses: HARNESS_NAMES }).notes).toEqual([]);
});

test('with no agent, plain questions write the charter and a config', async () => {
  const run = project();

  const { exitCode, stdout } = await answering(
    run,
    ...['', '## Make it fast'],
    ...['The tests pass', '`npm test`', 'The README gives the times', '', ''],
    ...['Profile it', '', 'No new dependency', 'No network', '', '', '', 'later', 'report done', 'yes'],
  );

  expect({ exitCode, stdout }).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('2 criteria, 1 with a check'),
  });
  expect(readCharter(run.root, GOAL)).toMatchObject({
    mission: '## Make it fast',
    criteria: [{ text: 'The tests pass', check: { run: 'npm test' } }, { check: null }],
    ladder: '- Profile it',
    exhaustion: 'report_done',
  });
  expect(run.read(GOAL)).toMatch(/- No new dependency\n- No network\n.*easiest to undo/s);
  expect(run.read(GOAL)).not.toContain('<fill in');
  expect(readConfig(run.root).config).toMatchObject({ checks: [{ run: 'npm test' }], scribe: 'critic' });
});

test('input that ends before the mission writes nothing, and after it leaves the defaults', async () => {
  const run = project();

  expect(await answering(run)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('nothing was written') });
  expect(existsSync(join(run.root, '.ouroboros'))).toBe(false);

  expect(await answering(run, 'Keep it healthy')).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('ended early'),
  });
  expect(readCharter(run.root, GOAL)).toMatchObject({ title: 'Keep it healthy', criteria: [], exhaustion: 'creative' });
});

test('plain questions revise a charter, and keep what they do not ask about', async () => {
  const mine = '# Mine\n\nMission: Be quick.\n\n## Done criteria\n* It is quick\n\n## Background\nIt began in 2019.\n';
  const run = project({ charter: mine });

  await answering(run);
  expect(run.read(GOAL)).toBe(mine);
  const { stdout } = await answering(run, 'Be right.', '', 'It is right', 'true', '', '', 'No network');

  expect(readCharter(run.root, GOAL)).toMatchObject({
    title: 'Mine',
    mission: 'Be right.',
    criteria: [{ text: 'It is quick' }, { text: 'It is right', check: { run: 'true' } }],
  });
  expect(run.read(GOAL)).toContain('## Background\nIt began in 2019.\n\n## Constraints\n\n- No network\n');
  expect(copyNamedIn(stdout)).toBe(mine);
});

test('the agent gets the interview and the command, and what it leaves is validated', async () => {
  const claude = `printf %s "$2" > ../prompt; ouroboros doctor > ../doctor; echo '# Half' > ${GOAL}`;
  const run = project({ claude, charter: CHARTER });

  const { exitCode, stdout } = await run.attempt(['design', '--harness', 'claude']);

  expect(run.read('../prompt')).toContain(interview);
  expect(run.read('../doctor')).toContain('Ready to run.');
  expect(stdout).toMatch(/fault +charter .*has no mission/);
  expect(exitCode).toBe(1);
  expect(copyNamedIn(stdout)).toBe(CHARTER);
});

test('a charter that the agent deletes is put back', async () => {
  const run = project({ claude: `rm ${GOAL}`, charter: CHARTER });

  expect(await run.ouroboros('design', '--harness', 'claude')).toContain(`Put back ${GOAL}`);
  expect(run.read(GOAL)).toBe(CHARTER);
});

test('a harness that cannot hold the interview is refused, and nothing is written', async () => {
  const run = project({ claude: 'exit 1', loggedIn: false });

  for (const [name, remedy] of [
    ['claude', /claude auth login.*--plain/],
    ['command', /Choose one of: claude, codex, pi/],
  ]) {
    expect(await run.attempt(['design', '--harness', name])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(remedy),
    });
  }
  expect(run.git('status', '--porcelain')).toBe('');
});
