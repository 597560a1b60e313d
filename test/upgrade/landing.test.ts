import { describe, expect, test } from 'vitest';
import { CLI } from '../support/host.ts';
import { night } from '../support/night.ts';
import { RELEASES, releasedCli } from './releases.ts';
import { homeWith } from './support.ts';

describe.each(RELEASES)('a run that $version made', (release) => {
  test('lands on the branch that it began from, with no host', async () => {
    const home = homeWith(releasedCli(release));
    const run = night({
      home,
      script: { critic: ({ n }) => (n === 2 ? { verdict: 'reject', reason: 'It is wrong.', reply: 'Go on.' } : null) },
      config: { scribe: 'rules', checks: ['test -e README.md'] },
    });
    run.git('config', 'user.name', 'Owner');
    run.git('config', 'user.email', 'owner@example.com');
    run.git('switch', '-qc', 'feature');
    run.git('commit', '--allow-empty', '-qm', 'Begin the feature');
    await run.run('--max-iterations', '3');
    await run.ouroboros('down');
    home.install(CLI);

    const { onto, branch, commits } = JSON.parse(await run.ouroboros('land', '--json'));

    expect([onto, commits.map(({ subject }) => subject)]).toEqual(['feature', ['Add work 1', 'Add work 3']]);
    expect(run.git('diff', '--name-only', 'feature', branch)).toBe('work-1.txt\nwork-3.txt');
    expect(home.state().running).toBe(false);
  });
});
