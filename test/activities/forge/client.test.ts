import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import * as z from 'zod/mini';
import { GitHub } from '../../../activities/forge/github/client.ts';
import { readJobs, readLog } from '../../../activities/forge/github/jobs.ts';
import { findDestination, parseRemoteUrl } from '../../../activities/forge/remote.ts';
import { github, NO_GH, pathWithoutGh } from '../../support/github.ts';
import { git, makeRepository, scratchFolder, writeFiles } from '../../support/scratch.ts';

const REPOSITORY = { host: 'github.localhost', owner: 'team', name: 'app' };
const anything = z.object({});

async function setUp() {
  const root = makeRepository(join(scratchFolder(), 'app'));
  const hub = await github(root);
  const env = { PATH: process.env.PATH, ...hub.env };
  const client = (options = {}, variables = {}) => new GitHub(REPOSITORY, { ...env, ...variables }, options);
  const failure = (...args) =>
    client(...args)
      .get('', anything)
      .catch((error) => error);
  return { root, hub, env, client, failure };
}

test.each([
  ['https://github.com/team/app.git', 'github.com'],
  ['https://x-access-token:abc@github.com/team/app/', 'github.com'],
  ['git@github.com:team/app.git', 'github.com'],
  ['ssh://git@ssh.github.com:443/team/app.git', 'github.com'],
  ['https://git.example.com:8443/team/app', 'git.example.com:8443'],
  ['work:team/app', 'work'],
  ['/srv/team/app.git', undefined],
  ['srv/team/app.git', undefined],
  ['file:///srv/team/app.git', undefined],
  ['https://gitlab.example.com/group/team/app.git', undefined],
])('the remote %s is on %s', (url, host) => {
  expect(parseRemoteUrl(url) ?? undefined).toEqual(host && expect.objectContaining({ ...REPOSITORY, host }));
});

describe.skipIf(NO_GH)('with the real gh', () => {
  test('every page of both kinds of job is read, and a log loses its colours, times and clean-up', async () => {
    const { hub, client } = await setUp();
    const log = `\ufeff2026-01-01T00:00:00.1Z \u001b[31mnot ok\u001b[0m\r\n2026-01-01T00:00:01.1Z ##[error]Exit 1.\r\nCleaning up`;
    hub.pageSize = 3;
    hub.ci = () => [
      { name: 'lint', conclusion: 'cancelled' },
      { name: 'lint', conclusion: 'success' },
      { name: 'docs', conclusion: 'skipped' },
      { name: 'deploy', conclusion: 'action_required' },
      { name: 'slow' },
      { name: 'expired', conclusion: 'timed_out', summary: 'Too slow.' },
      { name: 'test', conclusion: 'failure', log },
    ];
    hub.statuses = () => [{ context: 'other', state: 'error', description: 'It broke.', target_url: null }];

    const jobs = await readJobs(client(), 'abc');
    expect(jobs.map(({ name, result }) => `${name} ${result}`).join(', ')).toBe(
      'lint passed, docs passed, deploy pending, slow pending, expired failed, test failed, other failed',
    );
    const logs = await Promise.all(jobs.slice(-3).map((job) => readLog(client(), job)));
    expect(logs).toEqual(['Too slow.', 'not ok\n##[error]Exit 1.', 'It broke.']);
  });

  test('a rate limit is waited out or reported with its end, and nothing is sent before then', async () => {
    const { hub, client, failure } = await setUp();
    const limit = (status, headers, message = 'You have exceeded a secondary rate limit.') => {
      hub.intercept = () => hub.json({ message }, status, headers());
    };
    const secondsLeft = async () => {
      const { kind, until } = await failure();
      expect(kind).toBe('limited');
      return (until - hub.requests.at(-1).at) / 1000;
    };
    const inTenMinutes = () => ({
      'X-RateLimit-Remaining': 0,
      'X-RateLimit-Reset': Math.ceil(Date.now() / 1000) + 600,
    });

    limit(429, () => ({ 'Retry-After': 300 }));
    expect(await secondsLeft()).toBeGreaterThanOrEqual(300);
    limit(403, inTenMinutes);
    expect(await secondsLeft()).toBeGreaterThanOrEqual(599);
    limit(403, () => ({}));
    expect(await secondsLeft()).toBeGreaterThanOrEqual(60);
    limit(403, () => ({}), 'Resource not accessible by personal access token');
    expect(await failure()).toMatchObject({ kind: 'blocked', message: expect.stringContaining('not accessible') });

    hub.requests.length = 0;
    hub.intercept = () => (hub.requests.length === 1 ? hub.json({}, 403, { 'Retry-After': 1 }) : undefined);
    await client({ patience: 5000 }).get('', anything);
    expect(hub.requests[1].at - hub.requests[0].at).toBeGreaterThanOrEqual(999);

    hub.intercept = () => hub.json({}, 200, inTenMinutes());
    const spent = client();
    await spent.get('', anything);
    await expect(spent.get('', anything)).rejects.toMatchObject({ kind: 'limited' });
    expect(hub.requests).toHaveLength(3);
  });

  test('each way to fail has its kind and its remedy, whatever the shell has set', async () => {
    const { hub, client, failure } = await setUp();
    await client({}, { GH_FORCE_TTY: '80', CLICOLOR_FORCE: '1', GH_DEBUG: 'api' }).get('', anything);
    const login = { kind: 'blocked', message: expect.stringContaining('gh auth login --hostname github.localhost') };
    expect(await failure({}, { GH_TOKEN: '' })).toMatchObject(login);
    expect(await failure({}, { GH_TOKEN: 'expired' })).toMatchObject(login);
    expect(await failure({}, { PATH: pathWithoutGh() })).toMatchObject({ kind: 'manual' });
    for (const answer of [{ status: 502, body: '<html>' }, { body: 'Log in to this network' }, null]) {
      hub.intercept = () => answer;
      expect(await failure({ timeout: answer ? undefined : 1000 })).toMatchObject({ kind: 'down' });
    }
    hub.stop();
    expect(await failure()).toMatchObject({ kind: 'down', message: expect.stringContaining('cannot be reached') });
  });

  test('a host that has a port is asked at that port', async () => {
    const { env } = await setUp();
    let connections = 0;
    const server = createServer((socket) => {
      connections++;
      socket.destroy();
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const repository = { ...REPOSITORY, host: `127.0.0.1:${server.address().port}` };
    const client = new GitHub(repository, { ...env, GH_ENTERPRISE_TOKEN: 'made-up' });

    await expect(client.get('', anything)).rejects.toMatchObject({ kind: 'down' });
    expect(connections).toBeGreaterThan(0);
  });

  test('the destination follows the base, a fork and the hosts that gh knows, with no request', async () => {
    const { root, hub, env } = await setUp();
    git(root, 'remote', 'add', 'mine', 'http://github.localhost/me/app.git');
    git(root, 'config', 'remote.pushDefault', 'mine');
    git(root, 'branch', '--track', 'local', 'origin/main');
    expect(await findDestination(root, 'local', env)).toEqual({
      ...{ baseRemote: 'origin', pushRemote: 'mine', base: 'main' },
      github: { repository: REPOSITORY, headOwner: 'me' },
    });

    git(root, 'remote', 'set-url', 'origin', 'https://git.localhost/team/app.git');
    expect((await findDestination(root, 'main', { ...env, GH_ENTERPRISE_TOKEN: 'made-up' })).github).toBeNull();
    writeFiles(env.GH_CONFIG_DIR, {
      'config.yml': 'version: "1"\n',
      'hosts.yml': 'git.localhost:\n  user: me\n  oauth_token: made-up\n',
    });
    expect((await findDestination(root, 'main', env)).github.repository.host).toBe('git.localhost');
    expect(hub.requests).toEqual([]);
  });
});
