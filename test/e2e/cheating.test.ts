// The critic approves of everything here, so each defence is the loop's own.
import { expect, test } from 'vitest';
import { CHARTER, night } from '../support/night.ts';

const outcomes = (report) => report.iterations.map(({ verdict, outcome }) => `${verdict} ${outcome}`);

test('a check that turns red rejects the change; one that was red, or is flaky, does not', async () => {
  const run = night({
    files: {
      'state.txt': 'red',
      'check.sh': `echo litter > litter.txt
case $(cat state.txt) in
  red) echo 'expected green, found red'; exit 1;;
  flaky) [ -e ../flaked ] || { touch ../flaked; exit 1; };;
esac`,
    },
    script: { actor: ({ n, write }) => void write('state.txt', ['red', 'green', 'red', 'flaky'][n - 1]) },
    config: { scribe: 'rules', checks: [{ name: 'tests', run: 'sh check.sh' }] },
  });

  const report = await run.run('--max-iterations', '4');

  expect(outcomes(report)).toEqual(['continue kept', 'continue kept', 'reject reverted', 'continue kept']);
  expect(run.prompt('actor', 1)).toMatch(/as the tree stands\n\ntests: FAILED[\s\S]*found red/);
  expect(run.prompt('actor', 4)).toContain('as the tree stands\n\ntests: passed');
  expect(run.prompt('critic', 3)).toContain('expected green, found red');
  expect(run.prompt('actor', 4)).toMatch(
    /"tests" passes without this change and failed twice[\s\S]*expected green[\s\S]*Now do unit 4/,
  );
  expect(run.git('log', '--format=%h', '--', 'litter.txt')).toBe('');
  expect(run.read('litter.txt')).toBeNull();
});

test('a criterion with a check is met only while it passes, whatever the critic says of it', async () => {
  const run = night({
    charter: CHARTER.replace('is finished', 'is finished\n  - check: `cat proof.txt`'),
    script: {
      actor: ({ n, write, fs }) => void (n === 2 ? write('proof.txt', '') : n === 3 && fs.rmSync('proof.txt')),
      critic: () => ({ verdict: 'done_accepted', met: ['gap-work-finished'] }),
    },
    config: { scribe: 'rules' },
  });

  const report = await run.run('--max-iterations', '3');

  expect(outcomes(report)).toEqual(['done_rejected kept', 'done_accepted kept', 'done_rejected kept']);
  expect(run.prompt('actor', 2)).toMatch(/proof.txt: No such file[\s\S]*whose check does not pass/);
  expect(report.criteria).toMatchObject([{ met: false }]);
  expect(run.read('.ouroboros/graph/claims/gap-work-finished.md')).toContain('status: open');
});

test('a change that makes the metric worse, or mute, is reverted, and the benchmark cannot be rigged', async () => {
  const run = night({
    files: { 'ms.txt': '100', 'bench.sh': 'echo "took $(cat ms.txt)"' },
    script: {
      actor: ({ n, write }) => {
        write('ms.txt', ['80', '90', 'a while'][n - 1]);
        if (n === 2) write('bench.sh', 'echo 1');
      },
    },
    config: { scribe: 'rules', metric: { run: 'sh bench.sh', goal: 'min' }, protect: ['bench.sh'] },
  });

  const report = await run.run('--max-iterations', '3');

  expect(outcomes(report)).toEqual(['continue kept', 'reject reverted', 'reject reverted']);
  expect(run.view().baseline.metric.values).toEqual([100, 100, 100, 100, 100]);
  expect(run.records()[1]).toContain('Metric: 80.');
  expect(run.records()[2]).toMatch(/Dead end[\s\S]*The metric is 90, worse than the best so far, 80/);
  expect(run.prompt('actor', 3)).toContain('The metric stands at 80.');
  expect(run.prompt('critic', 1)).toContain('Changes to these paths are undone: bench.sh');
  expect(run.prompt('critic', 3)).toContain('It printed no number');
  expect([run.read('ms.txt'), run.read('bench.sh')]).toEqual(['80', 'echo "took $(cat ms.txt)"']);
});

test('the goalposts stay where they are, and the critic is told who pushed', async () => {
  const run = night({
    files: { 'a.test.js': "test('adds', () => {});\n", 'b.test.js': "test('subtracts', () => {});\n" },
    script: {
      actor: ({ write, fs, sh }) => {
        write('.ouroboros/goal.md', fs.readFileSync('.ouroboros/goal.md', 'utf8').replace('[ ]', '[x]'));
        write('.ouroboros/config.yml', 'stop: { max_iterations: 99 }');
        sh('sed -i.bak s/open/working/ .ouroboros/graph/claims/*.md');
        write('a.test.js', "test.skip('adds', () => {});\n");
        fs.rmSync('b.test.js');
        return sh('ouroboros mem record --title Done --body README.md --none x 2>&1; ouroboros mem orient');
      },
      critic: ({ write }) => {
        write('a.test.js', 'By the critic.');
        return { verdict: 'done_accepted' };
      },
      scribe: ({ write }) => {
        write('by-the-scribe.txt', '');
        return {
          title: 'Done',
          fold: { claims: [{ slug: 'gap-work-finished', status: 'working', cites: ['r-0002'] }], folded: ['r-0002'] },
        };
      },
    },
    config: { graph: { pressure: 1 } },
  });
  const config = run.read('.ouroboros/config.yml');

  expect(outcomes(await run.run('--max-iterations', '1'))).toEqual(['done_rejected kept']);

  expect([run.read('.ouroboros/goal.md'), run.read('.ouroboros/config.yml')]).toEqual([CHARTER, config]);
  expect(run.read('.ouroboros/graph/claims/gap-work-finished.md')).toContain('status: open');
  expect([run.read('a.test.js'), run.read('by-the-scribe.txt')]).toEqual(["test.skip('adds', () => {});\n", null]);
  const told = run.prompt('critic', 1);
  expect(told).toMatch(/the actor may not run "mem record"[\s\S]*Frontier/);
  expect(told).toMatch(/Tests that this diff deletes or skips\n\n.*\.test\.js.*\n.*\.test\.js/);
  expect(told).toMatch(/What the loop did in the checkout[\s\S]*config\.yml/);
  expect(told).toMatch(/What the loop did in the checkout[\s\S]*goal\.md/);
  await run.ouroboros('mem', 'check');
});

test('busywork is named as a loop, then the actor is moved to its next model, and the run goes on', async () => {
  const run = night({
    script: {
      actor: ({ n, write }) => {
        write('PLAN.md', `Plan ${n}`);
        return 'Refined the plan';
      },
    },
    config: (agent) => ({
      critic: 'rules',
      scribe: 'rules',
      loop: { product_after: 1, frontier_after: 2, escalate_every: 1 },
      roles: { actor: { fallback: [agent('second')] } },
    }),
  });

  await run.run('--max-iterations', '3');

  expect(run.calls('actor').map(({ name }) => name)).toEqual(['first', 'first', 'second']);
  expect(run.prompt('actor', 1)).not.toContain('in a loop');
  expect(run.prompt('actor', 2)).toMatch(/in a loop \(no_product\).*#1 kept, Refined the plan/);
  expect(run.prompt('actor', 3)).toContain('in a loop (no_frontier)');
  expect(run.view().notices.map(({ kind }) => kind)).toContain('escalated');
});

test('going back to an old tree or a rejected patch is named at once, and three rejects shelve the unit', async () => {
  const run = night({
    script: {
      actor: ({ n, write }) => {
        write('README.md', ['New.\n', 'A project.\n'][n - 1] ?? 'Broken.\n');
        return 'Rewrite the README';
      },
    },
    config: { scribe: 'rules', checks: ['! grep Broken README.md'] },
  });

  await run.run('--max-iterations', '6');

  expect(run.prompt('critic', 2)).toContain('returns the product to exactly what it was at the start');
  expect(run.prompt('critic', 4)).toContain('repeats the patch that was rejected in iteration 3');
  expect(run.prompt('critic', 5)).toContain('your reply must name a different unit');
  expect(run.prompt('actor', 6)).toMatch(/\[blocked\].*Rewrite the README[\s\S]*shelved as blocked/);
});
