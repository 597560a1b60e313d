import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { night } from '../support/night.ts';
import { writeFiles } from '../support/scratch.ts';

const CHARTER =
  '# Goal: parser\n\n## Mission\n\nA quick parser.\n\n## Done criteria\n\n- [ ] The tests pass\n- [ ] Parsing takes under a second\n';

test("the Python Ouroboros's branch and memory are carried on, and its run folder and keys stay out of git", async () => {
  const run = night({
    files: { '.gitignore': '.ouroboros/runs/\n' },
    charter: CHARTER,
    config: { run: 'night', launcher: 'tmux', hypergraph: { pressure: 1 }, critic: 'rules', scribe: 'rules' },
  });
  run.git('switch', '-qc', 'ouroboros/night');
  cpSync(new URL('../fixtures/python-graph', import.meta.url), join(run.root, '.ouroboros/graph'), { recursive: true });
  run.git('add', '-A');
  run.git('commit', '-qm', 'An earlier night');
  writeFiles(run.root, { '.ouroboros/runs/night/loop.log': 'old\n', '.ouroboros/.env': 'SOME_TOKEN=secret\n' });

  const { exitCode, stderr } = await run.attempt(['run', '--max-iterations', '1']);

  expect({ exitCode, stderr }).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('launcher') });
  expect((await run.stopped()).iterations).toMatchObject([{ outcome: 'kept', record: 'r-0005', folded: true }]);
  expect(run.prompt('actor', 1)).toContain('`parser`');
  expect(run.git('log', '--format=%s')).toContain('An earlier night');
  expect(run.git('log', '--format=%h', '--', '.ouroboros/runs', '.ouroboros/.env')).toBe('');
  expect(run.read('.ouroboros/.env')).toBe('SOME_TOKEN=secret\n');
  await run.ouroboros('mem', 'check');
});
