import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { landPullRequest } from '../../../activities/forge/land-pull-request.ts';
import { obstaclesOf } from '../../../activities/forge/obstacles.ts';
import { findDestination } from '../../../activities/forge/remote.ts';
import { defaultConfig } from '../../../core/config/schema.ts';
import { github, NO_GH, pathWithoutGh } from '../../support/github.ts';
import { hasSandbox } from '../../support/sandbox.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';
import { LANDED, landable } from '../workspace/land/story.ts';

async function setUp(options, config) {
  const run = await landable({}, config);
  const hub = await github(run.dir, options);
  hub.git('config', 'receive.denyNonFastForwards', 'true');
  Object.assign(run.view, { flow: 'ouroboros', notices: [], summary: '', omitted: 0, stopped: { reason: 'user' } });
  run.view.goal.mission = 'Make it better.';
  Object.assign(run.view.baseline, { flaky: [], metric: null });
  const env = { PATH: process.env.PATH, ...hub.env };
  async function work(n) {
    await run.iterate(`Add ${n}`, `echo ${n} > ${n}.txt`);
    const iteration = run.view.iterations.at(-1);
    Object.assign(iteration, { endedAt: 1, did: `Added ${n}`, turns: [] });
    iteration.work.product = true;
    Object.assign(iteration.ruled, { verdict: 'continue', reasons: [], findings: [] });
  }
  const publish = async (variables, request) => {
    const { signal } = new AbortController();
    const full = { run: run.source(), env: { ...env, ...variables }, signal, unattended: true, ...request };
    return (await landPullRequest(full)).pull;
  };
  const obstacles = async (variables) => {
    const all = { ...env, ...variables };
    return (await obstaclesOf(run.dir, 'main', await findDestination(run.dir, 'main', all), all)).join('\n');
  };
  const changed = (branch = LANDED) => hub.git('diff', '--name-only', `main...${branch}`).split('\n');
  await work(1);
  return { run, hub, work, publish, obstacles, changed };
}

describe.skipIf(NO_GH)('land --pr', () => {
  test('keeps one pull request, beside what others push and write, and the next has a new name', async () => {
    const { run, hub, work, publish, changed } = await setUp();
    run.onMain('echo mine > private.txt && git add . && git commit -qm Private');
    // It is opened, and the answer is lost.
    hub.intercept = ({ method, serve }) => (method === 'POST' ? serve() && { status: 502 } : undefined);
    expect(await publish()).toMatchObject({ number: null, problem: { kind: 'down' } });
    hub.intercept = () => undefined;
    expect(await publish()).toMatchObject({ number: 1, problem: null, head: hub.tip(LANDED) });
    expect([hub.sent('POST').length, hub.sent('PATCH').length, changed()]).toEqual([1, 0, ['1.txt']]);

    hub.push(LANDED, (clone) => writeFiles(clone, { 'theirs.txt': 'theirs\n' }));
    hub.pulls[0].body = `Closes #5\r\n\r\n${hub.pulls[0].body}\r\nMy note`;
    await work(2);
    expect(await publish()).toMatchObject({ number: 1, problem: null });
    expect(changed()).toEqual(['1.txt', '2.txt', 'theirs.txt']);
    expect(hub.pulls[0].body).toMatch(
      new RegExp(`^Closes #5\n.*Added 2 \\(${hub.tip(LANDED).slice(0, 10)}.*My note$`, 's'),
    );

    hub.merge();
    expect(await publish()).toMatchObject({ number: 1, state: 'merged', problem: null });
    await work(3);
    expect(await publish()).toMatchObject({ number: 2, branch: `${LANDED}-2`, problem: null });
    expect(changed(`${LANDED}-2`)).toEqual(['3.txt']);
    expect(hub.pulls[1].body).not.toMatch(/Added 1|not in this pull request/);

    hub.close();
    await work(4);
    expect(await publish()).toMatchObject({ number: 3, branch: `${LANDED}-3`, problem: null });
    expect(changed(`${LANDED}-3`)).toEqual(['3.txt', '4.txt']);
  });

  test('work that is pushed after a merge, while the forge is down, gets a pull request of its own', async () => {
    const { hub, work, publish, changed } = await setUp();
    await publish();
    hub.merge();
    hub.push('main', (clone) => writeFiles(clone, { 'later.txt': 'later\n' }));
    hub.intercept = () => ({ status: 503 });
    await work(2);
    expect(await publish()).toMatchObject({ problem: { kind: 'down' } });
    hub.intercept = () => undefined;
    const { branch, number } = await publish();
    expect([number, changed(branch)]).toEqual([2, ['2.txt']]);
  });

  test('a logged-out gh, a locked key and a remote that refuses are named beforehand and afterwards', async () => {
    const { run, hub, work, publish, obstacles } = await setUp();
    expect(await obstacles()).toBe('');
    expect(await obstacles({ GH_TOKEN: '' })).toContain('gh auth login');
    expect((await publish({ GH_TOKEN: '' })).problem.text).toContain('gh auth login');
    expect([hub.tip(LANDED), hub.pulls]).toEqual([run.git('rev-parse', LANDED), []]);

    await work(2);
    const key = join(run.folder, 'key');
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', 'a passphrase', '-f', key]);
    for (const setting of [
      ['commit.gpgSign', 'true'],
      ['gpg.format', 'ssh'],
      ['user.signingKey', key],
    ])
      run.git('config', ...setting);
    expect(await obstacles()).toContain('passphrase');
    expect((await publish()).problem).toMatchObject({ kind: 'blocked', text: expect.stringContaining('passphrase') });
    execFileSync('ssh-keygen', ['-q', '-p', '-P', 'a passphrase', '-N', '', '-f', key]);

    // The hook sees what is pushed, and not the checkout.
    run.write({ 'half-done.txt': 'x' });
    run.hook('.git/hooks/pre-push', 'test -f 2.txt && test ! -f half-done.txt');
    hub.git('config', 'receive.maxInputSize', '1');
    expect((await publish()).problem).toMatchObject({
      kind: 'blocked',
      text: expect.stringContaining('origin refused'),
    });
    hub.git('config', '--unset', 'receive.maxInputSize');
    expect(await publish()).toMatchObject({ number: 1, problem: null });
    expect(hub.git('cat-file', 'commit', LANDED)).toContain('SSH SIGNATURE');
    await expect(publish({}, { onto: run.git('rev-parse', 'main') })).rejects.toThrow('needs a branch');
  });
});

test.each([
  ['no gh', undefined, 'gh is not installed', '/compare/main...team:ouroboros-land/night'],
  ['another forge', 'https://forge.localhost/team/app.git', 'is not on a GitHub', 'into main yourself;'],
])('with %s the branch is pushed, and the user is told what is left', async (_, url, cause, todo) => {
  const { hub, publish, obstacles, changed } = await setUp({ url });
  const variables = url ? {} : { PATH: pathWithoutGh() };
  expect(await obstacles(variables)).toContain(cause);
  const { problem } = await publish(variables);
  expect(problem).toMatchObject({ kind: 'manual', text: expect.stringContaining(cause) });
  expect(problem.text).toContain(todo);
  expect([changed(), hub.requests]).toEqual([['1.txt'], []]);
});

test.skipIf(!hasSandbox)("a sandboxed run's pre-push hook can refuse, and reaches nothing outside", async () => {
  const { run, hub, publish } = await setUp({}, { sandbox: { ...defaultConfig().sandbox, enabled: true } });
  run.view.temporal = { address: '127.0.0.1:7233', uiUrl: null };
  const outside = scratchFolder();
  run.hook('.git/hooks/pre-push', `touch ${outside}/reached 2>/dev/null; echo "Not to $1: $(cat 1.txt -)"; exit 1`);
  expect((await publish()).problem.text).toContain(`Not to origin: 1 refs/heads/${LANDED}`);
  expect(hub.tip(LANDED)).toBe('');
  run.hook('.git/hooks/pre-push', `touch ${outside}/reached 2>/dev/null; true`);
  run.hook('.git/hooks/reference-transaction', `touch ${outside}/reached 2>/dev/null; true`);
  await publish();
  expect([hub.tip(LANDED), readdirSync(outside)]).toEqual([run.git('rev-parse', LANDED), []]);
});
