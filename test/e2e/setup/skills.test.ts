import { appendFileSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import interview from '../../../client/design/interview.md';
import { installSkill, SKILLS } from '../../../client/skills/skills.ts';
import { scratchHome } from '../../support/host.ts';
import { night } from '../../support/night.ts';
import { scratchFolder } from '../../support/scratch.ts';

const NAMES = ['ouroboros-check', 'ouroboros-design', 'ouroboros-launch'];
const fileOf = (name, folder = '.agents') => `${folder}/skills/${name}/SKILL.md`;

test('project skills leave the tree clean, and a second install changes nothing', async () => {
  const run = night({ home: scratchHome(), config: null, charter: null });
  const files = [...NAMES.flatMap((name) => [fileOf(name), fileOf(name, '.claude')]), '.git/info/exclude'];
  const stamps = () => files.map((file) => statSync(join(run.root, file)).mtimeMs);

  await run.ouroboros('skills', 'install');
  const before = stamps();
  await run.ouroboros('skills', 'install');

  expect(stamps()).toEqual(before);
  expect(run.git('status', '--porcelain')).toBe('');
  expect(run.read(fileOf('ouroboros-design'))).toMatch(/^---\nname: ouroboros-design\ndescription: .+\n---\n/);
  expect(run.read(fileOf('ouroboros-design'))).toContain(interview);
});

test('an older skill is updated, with the commit that it needs, and an edited one is kept', async () => {
  const run = night({ home: scratchHome(), config: null, charter: null });
  for (const skill of SKILLS) installSkill({ ...skill, body: 'Older.\n' }, join(run.root, fileOf(skill.name)));
  appendFileSync(join(run.root, fileOf('ouroboros-check')), 'Answer in French.\n');
  mkdirSync(join(run.root, '.claude'));
  symlinkSync('../.agents/skills', join(run.root, '.claude/skills'));
  run.git('add', '.claude', fileOf('ouroboros-launch'));
  run.git('commit', '-qm', 'Share a skill');

  const { stdout, stderr } = await run.attempt(['skills', 'install']);

  expect(run.read(fileOf('ouroboros-launch'))).toContain('# Launch an Ouroboros run');
  expect(run.read(fileOf('ouroboros-check'))).toMatch(/Older.*Answer in French/s);
  expect(stdout).toContain(`Kept ${fileOf('ouroboros-check')}, which you have edited`);
  expect(stderr).toMatch(/commit the update: git commit .* \.agents\/skills\/ouroboros-launch\/SKILL.md$/);
  expect(run.git('status', '--porcelain')).toBe(` M ${fileOf('ouroboros-launch')}`);
});

test('--user installs in the home folder or in CLAUDE_CONFIG_DIR, from outside any repository', async () => {
  const [home, HOME, cwd] = [scratchHome(), scratchFolder(), scratchFolder()];

  expect(await home.ouroboros(['skills', 'install'], { cwd })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('--user'),
  });
  await home.ouroboros(['skills', 'install', '--user'], { cwd, env: { HOME, CLAUDE_CONFIG_DIR: '' } });
  await home.ouroboros(['skills', 'install', '--user'], { cwd, env: { HOME, CLAUDE_CONFIG_DIR: join(HOME, 'work') } });

  for (const folder of ['.claude/skills', 'work/skills', '.agents/skills'])
    expect(readdirSync(join(HOME, folder))).toEqual(NAMES);
});
