import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { expect, test } from 'vitest';
import { reportJson } from '../../../client/report/json.ts';
import { reportMarkdown } from '../../../client/report/report.ts';
import { git, makeRepository, scratchFolder, writeFiles } from '../../support/scratch.ts';
import { blockOn, madeUpRun } from '../../support/watching.ts';

const headings = (report) => report.match(/(?<=^## ).*/gm);
const sectionOf = (report, heading) => report.split(/^## /m).find((part) => part.startsWith(heading));

function runOnRealBranch() {
  const checkout = makeRepository(join(scratchFolder(), "the user's $repo"));
  const head = () => git(checkout, 'rev-parse', 'HEAD');
  git(checkout, 'switch', '-qc', 'ouroboros/night');
  const commit = (n, files) => {
    const from = head();
    writeFiles(checkout, { ...files, [`.ouroboros/graph/${n}.md`]: 'A record.\n' });
    git(checkout, 'add', '-A');
    git(checkout, 'commit', '-qm', `Iteration ${n}`);
    return { from, commit: head() };
  };
  return { checkout, ...madeUpRun({ checkout, iterations: 2, base: head(), commit }) };
}

/** Ends the iteration that is in flight with a small change. */
function ending(n, ruled, by = 'agent') {
  const answer = { verdict: ruled.verdict, reason: 'Because.', did: `Unit ${n}`, question: '', reply: '', doing: '' };
  const work = { from: 'a'.repeat(40), commit: 'b'.repeat(40), insertions: 1, deletions: 0, product: true };
  return [
    { type: 'iteration_started', n },
    { type: 'work', n, work },
    { type: 'judged', n, by, answer },
    { type: 'ruled', n, findings: [], reasons: [], alongWith: [], restore: null, criteria: [], ...ruled },
    { type: 'iteration_ended', n },
  ];
}
const HELD = { verdict: 'continue', action: 'hold', outcome: 'held' };

test('the report leads with what needs the user and the decisions, and then tells the night', async () => {
  const { run, append } = madeUpRun({ ending: 'acting' });
  const restore = 'git cherry-pick --no-commit refs/ouroboros/night/saved/6-guarded';
  append(blockOn('auth'), { type: 'slept', ms: 1_500_000 });
  append({ type: 'notice', kind: 'restored', n: 6, text: 'Put back goal.md.', restore });
  append({ type: 'control', id: 's', kind: 'steer', text: 'Leave the parser alone.' });
  const report = await reportMarkdown(run, {});
  expect(headings(report)).toEqual([
    'Needs you',
    'Decisions made for you',
    'Criteria',
    'What landed',
    'Dead ends',
    'Undone or set aside',
    'Look hardest at',
    'Along the way',
    'Time, tokens and usage',
    'Review',
  ]);
  expect(sectionOf(report, 'Needs you')).toContain('`ouroboros refresh night`');
  expect(sectionOf(report, 'Decisions')).toMatch(/too few columns.*\n {2}- \*\*Answer:\*\* Make it an error/);
  expect(sectionOf(report, 'Criteria')).toMatch(
    /Met by this run:\n\n- \[x\] The tests pass\n {2}- Iteration 1\. I read.*\n.*\n {2}- Iteration 2, in the critic's judgement/,
  );
  expect(sectionOf(report, 'What landed').match(/(?<=Iteration )\d/g)).toEqual(['1', '2', '4', '5']);
  expect(sectionOf(report, 'Dead ends')).toMatch(/Iteration 3.*\n.*stale rows.*\n.*`git cherry-pick 77de68d\w+`/);
  expect(sectionOf(report, 'Undone')).toContain(`\`${restore}\``);
  expect(sectionOf(report, 'Time')).toContain('asleep for 25m');
  expect(sectionOf(report, 'Time')).toMatch(/actor on claude\/opus:high +\| 42m 45s \| +6 \| +64.1k/);
  expect(sectionOf(report, 'Time')).toMatch(/usage limit to reset \| 47m 15s/);
  // In a pull request it would link to an issue.
  expect(report).not.toMatch(/#\d/);
});

test('its figures come from git, and its commands review the branch when pasted, and lead to `land`', async () => {
  const { run, checkout } = runOnRealBranch();
  const report = await reportMarkdown(run, {});
  expect(report).toContain('The branch has 2 commits. Outside `.ouroboros/` it changes 4 files (+4 -0)');

  const script = fromMarkdown(report).children.filter(({ type }) => type === 'code');
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null' };
  const options = { cwd: scratchFolder(), env, encoding: 'utf8', stdio: 'pipe' };
  expect(script.pop().value).toBe('ouroboros land night');
  const output = execFileSync('sh', ['-ec', script.map(({ value }) => value).join('\n')], options);
  expect(output).toContain('+++ b/src/quotes.ts');
  expect(output).not.toContain('+A record.');
  git(checkout, 'switch', 'main');
  git(checkout, 'merge', 'ouroboros/night');
  expect(await reportMarkdown(run, {})).toContain('already merged into `main`');

  rmSync(checkout, { recursive: true });
  expect(await reportMarkdown(run, {})).toContain('The branch `ouroboros/night` is no longer in');
});

test('work that no critic passed is pointed out, the gravest first, until a critic passes it', async () => {
  const { run, append } = madeUpRun({ iterations: 1, ending: 'paused' });
  append(...ending(2, { verdict: 'continue', action: 'keep', outcome: 'kept' }));
  append({ type: 'notice', kind: 'weakened_tests', n: 2, text: 'Tests were deleted: a.test.ts', restore: null });
  append(...ending(3, HELD, 'stand_in'), ...ending(4, { ...HELD, verdict: 'reject' }));
  const report = await reportMarkdown(run, {});
  expect(sectionOf(report, 'Needs you')).toContain('no critic has passed, from 2 iterations');
  expect(sectionOf(report, 'Look hardest')).toMatch(
    /Iteration 4.*Rejected, and still.*Iteration 3.*Never reviewed.*Iteration 2.*Tests were deleted.*Iteration 1.*large/s,
  );

  append(...ending(5, { verdict: 'continue', action: 'keep', outcome: 'kept', alongWith: [3, 4] }));
  expect(await reportMarkdown(run, {})).not.toMatch(/Needs you|Never reviewed|Rejected/);
});

test('held work that a later reject took with it gets the same command to restore it', async () => {
  const { run, append } = madeUpRun({ iterations: 1, ending: 'paused' });
  const rejected = { verdict: 'reject', action: 'revert', outcome: 'reverted', alongWith: [2], restore: 'git x' };
  append(...ending(2, HELD, 'stand_in'), ...ending(3, rejected));
  expect(sectionOf(await reportMarkdown(run, {}), 'Dead ends')).toContain(
    '- Iteration 2: Unit 2\n  - It was reverted along with iteration 3.\n  - To restore it: `git x`',
  );
});

test("no agent's or charter's words become markup", async () => {
  const { run, append } = madeUpRun({ ending: 'acting' });
  const said = '<img src=x> [click](https://example.com) ![a](b) @octocat\n\n# Heading\n\n| a |\n| - |';
  const answer = { verdict: 'reject', reason: said, did: said, question: said, reply: said };
  append(
    { type: 'charter', title: said, mission: said, criteria: [{ id: 'a', text: said, met: false }] },
    { type: 'judged', n: 3, by: 'agent', answer },
    { type: 'judged', n: 5, by: 'agent', answer },
    { type: 'recorded', n: 5, record: 'r-0006', title: said, summary: said, figures: [], fold: null },
    { type: 'notice', kind: 'weakened_tests', n: 5, text: said, restore: said },
    { type: 'notice', kind: 'left_out', n: 5, text: said, restore: null },
    { type: 'control', id: 's', kind: 'steer', text: said },
    ...Array(2).fill({ type: 'fault', step: said, message: said }),
  );
  const nodesOf = (node) => [node, ...(node.children ?? []).flatMap(nodesOf)];
  const nodes = nodesOf(fromMarkdown(await reportMarkdown(run, {})));
  expect(nodes.filter(({ type }) => ['html', 'link', 'image'].includes(type))).toEqual([]);
  expect(nodes.filter(({ depth }) => depth === 1)).toHaveLength(1);
  expect(nodes.filter(({ type, value }) => type === 'text' && value.includes('@'))).toEqual([]);
});

test('a summary that nests as deep as its length allows does not end the report', async () => {
  const { run, append } = madeUpRun({ iterations: 5 });
  const summary = `It parses.\n\n${'>'.repeat(3980)}x`;
  append({ type: 'recorded', n: 5, record: 'r-0006', title: 'Parsed', summary, figures: [], fold: null });
  expect(await reportMarkdown(run, {})).toContain('> It parses.');
});

test('at 300 iterations it stays short, and --all leaves nothing out', async () => {
  const { run } = madeUpRun({ iterations: 300 });
  const report = await reportMarkdown(run, {});
  expect(report.split('\n').length).toBeLessThan(180);
  expect(sectionOf(report, 'What landed')).toMatch(/Iteration 40:.*And 260 smaller/s);
  expect(sectionOf(await reportMarkdown(run, { all: true }), 'What landed').match(/^- /gm)).toHaveLength(272);
});

test('a one-agent loop and a snapshot get the sections that they can fill', async () => {
  const loop = await reportMarkdown(madeUpRun({ flow: 'ralph_loop' }).run, {});
  expect(headings(loop)).toEqual(['What was done', 'Time, tokens and usage', 'Review']);
  expect(loop).toContain('- Round 5: Added line numbers');

  const remote = await reportMarkdown(madeUpRun({ iterations: 30 }).elsewhere, {});
  expect(remote).toContain('leave out the first 20 iterations');
  expect(sectionOf(remote, 'Review and merge')).toMatch(/on laptop.*ouroboros land night/s);
});

test('the JSON holds the finished iterations, with the documented fields', async () => {
  const found = await reportJson(madeUpRun({ ending: 'acting' }).run, Date.now());
  expect(found).toMatchObject({ run: 'night', state: 'running', iteration: 6, decisions: [{ n: 2 }] });
  expect(found.iterations.map(({ folded }) => folded)).toEqual([true, true, true, false, false]);
  expect(found.iterations[2]).toMatchObject({
    n: 3,
    verdict: 'reject',
    outcome: 'reverted',
    harness: 'claude',
    did: 'Cached parsed rows in a global map',
    doing: 'Streaming rows instead of reading the whole file',
    seconds: 324,
    record: 'r-0004',
    commit: '77de68daecd823babbb58edb1c8e14d7106e83bb',
  });
});
