import { expect, test } from 'vitest';
import { identify } from '../../../activities/store/process-identity.ts';
import { night } from '../../support/night.ts';
import { committedBy, finished } from './support.ts';

test('a turn that runs too long, or falls silent, is ended, and its work is committed and reviewed', async () => {
  // A shell, which has written its file long before any timeout, however busy the machine.
  const hanging = (timeouts, then) => {
    const command = ['sh', '-c', `echo $$ > ../pid; echo half > half.txt; ${then}`];
    return night({ config: { scribe: 'rules', roles: { actor: { command, ...timeouts } } } });
  };
  const cases = [
    [hanging({ timeout: '8s' }, 'while sleep 0.2; do echo busy; done'), 'still running after 8s'],
    [hanging({ idle_timeout: '8s' }, 'sleep 600'), 'printed nothing and ran no tool for 8s'],
  ];

  await Promise.all(cases.map(([run]) => run.ouroboros('run', '--max-iterations', '1')));

  for (const [run, why] of cases) {
    expect((await finished(run, 1)).iterations).toMatchObject([{ outcome: 'kept', judgedBy: 'agent' }]);
    expect(run.view().iterations[0].turns.map(({ end }) => end.ending)).toEqual(['timeout', 'ok']);
    expect(identify(Number(run.read('../pid')))).toBeNull();
    expect(committedBy(run, 'work')).toEqual(['half.txt']);
    expect(run.prompt('critic', 1)).toContain(why);
    expect(run.prompt('critic', 1)).toContain('+++ b/half.txt');
  }
});
