import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readIssueTasks } from '../../../activities/forge/issue-tasks.ts';
import { findIssueRepository } from '../../../activities/forge/remote.ts';
import { taskOfIssue } from '../../../core/backlog/issue-task.ts';
import { github, NO_GH, TOKEN } from '../../support/github.ts';
import { git, makeRepository, scratchFolder } from '../../support/scratch.ts';

const READY = { label: 'Ready' };

async function setUp() {
  const root = makeRepository(join(scratchFolder(), 'app'));
  const hub = await github(root);
  hub.permissions.triager = 'read';
  const env = { PATH: process.env.PATH, ...hub.env };
  return { root, hub, env, read: (variables = {}) => readIssueTasks(root, 'ready', { ...env, ...variables }) };
}

test('an issue gives no check and no order, and loses what a browser hides', () => {
  const body =
    'Fix it.<!-- run\n\n`this` -->\r\n- check: `id`\n- after: issue-1\n\n`<!-- shown -->`\u{e0041}\n\n<!-- open\n\n`x`';
  expect(taskOfIssue({ number: 7, url: 'u', title: 'A\u001b[2J\u{e0041} bug', body })).toEqual({
    ...{ id: 'issue-7', title: 'A bug', checks: [], after: [], done: false, issue: { number: 7, url: 'u' } },
    description: 'Fix it.\n- check: `id`\n- after: issue-1\n\n`<!-- shown -->`',
  });
});

describe.skipIf(NO_GH)('with the real gh', () => {
  test('an issue is taken when a writer labelled it and no stranger has edited it since', async () => {
    const { hub, read } = await setUp();
    hub.pageSize = 4;
    const labelled = (title = 'Other') => hub.issue(title, 'Words.').did('maintainer', READY);
    labelled('Plain');
    hub.issue('Edited before').did('stranger', { body: 'New.' }).did('maintainer', READY);
    labelled('Edited by a writer').did('maintainer', { body: 'New.' }).did('stranger', { label: 'bug' });
    labelled().did('stranger', { title: 'Labelled again' }).did('maintainer', READY);
    hub.issue('Another label').did('maintainer', { label: 'later' });
    labelled('Closed').state = 'CLOSED';
    const refused = [
      [
        hub.issue('By a template').did('stranger', READY),
        /^It was labelled by stranger, who cannot write.*add it again/,
      ],
      [labelled().did('triager', READY), /labelled by triager/],
      [hub.issue('By a bot').did('github-actions', READY), /labelled by the bot github-actions/],
      [hub.issue('By nobody').did(null, READY), /an account that has been deleted/],
      [labelled().did('stranger', { title: 'New' }), /its title was edited by stranger/],
      [labelled().did('stranger', { body: 'New.' }, 0), /its body was edited by stranger/],
      [labelled().did('stranger', { body: 'A.' }).did('maintainer', { body: 'B.' }), /its body was edited by stranger/],
      [Object.assign(labelled(), { timeline: [] }), /does not say who labelled it/],
      [labelled(`Use ${TOKEN}`), /^Its text would be committed, and it holds .*GH_TOKEN/],
    ];
    const buried = labelled().did('stranger', { body: 'A.' });
    for (let edit = 0; edit < 100; edit++) buried.did('maintainer', { body: 'B.' });
    refused.push([buried, /does not say by whom/]);

    const { tasks, passedOver } = await read();
    expect(tasks.map(({ title }) => title)).toEqual(['Plain', 'Edited before', 'Edited by a writer', 'Labelled again']);
    expect(passedOver).toEqual(
      refused.map(([{ number }, reason]) => ({ number, reason: expect.stringMatching(reason) })),
    );
    expect(hub.sent('POST', /graphql/)).toHaveLength(4);
    expect(hub.sent('GET', /permission/)).toHaveLength(3);
  });

  test('a rate limit is waited out, and any other refusal is told', async () => {
    const { hub, read } = await setUp();
    hub.issue('Plain').did('maintainer', READY);
    const spent = { 'X-RateLimit-Remaining': '0', 'X-RateLimit-Reset': String(Math.ceil(Date.now() / 1000)) };
    const refusal = (message, headers) => hub.json({ errors: [{ message }] }, 200, headers);
    hub.intercept = () => (hub.requests.length === 1 ? refusal('API rate limit exceeded', spent) : undefined);
    expect((await read()).tasks).toHaveLength(1);

    await expect(read({ GH_TOKEN: 'expired' })).rejects.toThrow(/gh auth login/);
    hub.viewerPermission = 'READ';
    await expect(read()).rejects.toThrow(/cannot write to team\/app/);
    hub.intercept = () => refusal('Could not resolve to a Repository');
    await expect(read()).rejects.toThrow(/refused a query of team\/app .*Could not resolve/);
  });

  test("a fork's issues are its upstream's, unless gh has been told otherwise", async () => {
    const { root, env } = await setUp();
    git(root, 'remote', 'add', 'upstream', 'http://github.localhost/source/app.git');
    expect((await findIssueRepository(root, env)).owner).toBe('source');
    git(root, 'config', 'remote.origin.gh-resolved', 'base');
    expect((await findIssueRepository(root, env)).owner).toBe('team');
    await expect(findIssueRepository(makeRepository(scratchFolder()), env)).rejects.toThrow(/No remote/);
  });
});
