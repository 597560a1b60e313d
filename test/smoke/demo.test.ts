import { execa } from 'execa';
import { expect, inject, test } from 'vitest';
import { homeAt } from '../support/host.ts';
import { scratchFolder } from '../support/scratch.ts';

test('the demo builds a working program through a question, a false "done", a reject and a revise, and says what to look at', async () => {
  const home = homeAt(inject('sharedHome'));

  const { exitCode, stdout, stderr } = await home.ouroboros(['demo'], { env: { TMPDIR: scratchFolder() } });

  expect({ exitCode, stderr }).toMatchObject({ exitCode: 0 });
  expect(stdout).toMatch(/^The agent in this demo is scripted[\s\S]*What to look at/);
  const cwd = /^ {2}cd (.*)$/m.exec(stdout)[1];
  const { iterations, criteria } = JSON.parse((await home.ouroboros(['report', '--json'], { cwd })).stdout);
  expect(iterations.map(({ verdict }) => verdict)).toEqual([
    'answer',
    'done_rejected',
    'reject',
    'revise',
    'continue',
    'done_accepted',
  ]);
  expect(iterations.slice(3, 5)).toMatchObject([{ outcome: 'kept' }, { outcome: 'kept', alongWith: [4] }]);
  expect(criteria.map(({ met, metIn }) => met && metIn)).toEqual([1, 5, 6]);
  expect(stdout).toMatch(/Landed 4 commits on ouroboros-land\/.*\(iterations 4, 5\).*Checks passed/s);
  await execa('git', ['switch', /Landed .* on (\S+),/.exec(stdout)[1]], { cwd });
  expect((await execa('git', ['ls-files', '.ouroboros'], { cwd })).stdout).toBe('');
  expect((await execa(process.execPath, ['cli.js', 'Fish & Chips à gogo'], { cwd })).stdout).toBe(
    'fish-and-chips-a-gogo',
  );
});
