import { expect, test } from 'vitest';
import { isAllowed } from '../../../activities/pool/terms.ts';
import { parseRequest } from '../../../core/pool/request.ts';

const PLAIN = {
  repo: 'https://example.com/team/app.git',
  ref: null,
  runName: 'night',
  launch: '20260101000000-abcd',
  launchedAt: 0,
  owner: 'user',
  ownerKey: null,
  flags: {},
};

test.each([
  ['https://example.com/team/app.git', 'https://example.com/team/*'],
  ['https://example.com:8443/team/My%20App/_git/app', 'https://example.com:8443/team/**'],
  ['ssh://git@example.com:2222/team/app', 'ssh://git@example.com:2222/team/*'],
  ['git@example.com:team/app.git', 'git@example.com:team/*'],
  ['file:///srv/git/app.git', 'file:///srv/git/*'],
  ['/srv/my git/.hidden/app.git', '/srv/**'],
  ['https://example.com/team/app.git', '*'],
])('%s is a repository, which %s allows', (repo, glob) => {
  expect(parseRequest({ ...PLAIN, repo }).repo).toBe(repo);
  expect(isAllowed({ allow: ['https://example.org/*', glob] }, repo)).toBe(true);
});

test.each([
  '--upload-pack=touch x',
  'ext::sh -c touch% x',
  'ext::true',
  'fd::1',
  'ssh://-oProxyCommand=x/app',
  'example.com:-app',
  'https://example.com/team/../other/app',
  'https://example.com/team/%2e%2e/other',
  'https://example.com/team/..\\other',
  'git@example.com:../app',
  '/srv/git/team/..',
  'https://example.com@example.org/team/app',
  'https://example.org#.example.com/team/app',
  'git@example.org:x@example.com:team/app',
  'https://bot:hunter2@example.com/team/app',
  'https://hunter2@example.com/team/app',
  'ssh://bot:hunter2@example.com/team/app',
  'https://example.com/team/app?token=hunter2',
  'https://example.com/team/app\n',
  'team/app',
])('%j is refused, and not quoted', (repo) => {
  expect(() => parseRequest({ ...PLAIN, repo })).toThrow(/^--repo: (?!.*hunter2)/);
});

test.each([
  ['https://example.com/team/*', 'https://example.com/team/app/deeper'],
  ['https://example.com/team/*', 'https://example.com/teammate/app'],
  ['https://*.example.com/**', 'https://example.org/x.example.com/app'],
  ['!https://example.com/**', 'https://example.org/app'],
])('%s does not allow %s', (glob, repo) => {
  expect(isAllowed({ allow: [glob] }, repo)).toBe(false);
});

test.each([
  [{ ref: '--upload-pack=x' }, '--ref'],
  [{ ref: 'main:other' }, '--ref'],
  [{ runName: '../main' }, '--run-name'],
  [{ flags: { model: '--mcp-config=x' } }, '--model'],
  [{ flags: { actor: 'claude/--settings' } }, '--actor'],
  [{ flags: { critic: 'claude/opus x' } }, '--critic'],
  [{ flags: { command: 'touch x' } }, '--flags'],
])('a request with %j is refused', (change, flag) => {
  expect(() => parseRequest({ ...PLAIN, ...change })).toThrow(`${flag}: `);
});
