import { once } from 'node:events';
import { get } from 'node:http';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { CLI } from '../../support/host.ts';
import { writeRun } from '../../support/journal.ts';
import { hostedRun, scratchWithHome, serve } from './served.ts';

function night(ending = 'stopped') {
  const checkout = scratchWithHome();
  return { checkout, ...writeRun({ checkout, ending }) };
}

/** `fetch` would neither send this header nor leave the path as it is. */
async function statusOf(url, options) {
  const [response] = await once(get(url, options), 'response');
  response.resume();
  return response.statusCode;
}

test('view prints a loopback URL, serves the page there, and ends cleanly on Ctrl-C', async () => {
  const { checkout } = night();
  const view = execa(process.execPath, [CLI, 'view'], { cwd: checkout, reject: false });
  onTestFinished(() => void view.kill());
  const url = String((await once(view.stdout, 'data'))[0]).trim();
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  const response = await fetch(url);
  expect(await response.text()).toContain('A fast, strict CSV importer');
  expect(response.headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'sha256-[^ ]+';/);

  const refused = (port) => execa(process.execPath, [CLI, 'view', '--port', port], { cwd: checkout, reject: false });
  const [taken, wrong] = await Promise.all([refused(new URL(url).port), refused('http')]);
  expect(taken).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('is in use') });
  expect(wrong).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('found "http"') });

  view.kill('SIGINT');
  expect((await view).exitCode).toBe(0);
});

test('it answers only to names of loopback, on any port', async () => {
  const { url } = await serve(hostedRun(night().launch));
  for (const host of ['localhost:9000', '127.0.0.1', '[::1]:80']) {
    expect(await statusOf(url, { headers: { host } }), host).toBe(200);
  }
  for (const host of ['example.com', 'localhost.example.com', '127.0.0.1.example.com', 'example.com@localhost']) {
    expect(await statusOf(url, { headers: { host } }), host).toBe(403);
  }
});

test('it serves nothing but the page and its data, and only to read', async () => {
  const { url } = await serve(hostedRun(night().launch));
  for (const path of ['/README.md', '/../launch.json', '/records/../../x', '/records/..%2fx', '/diffs/99', '//']) {
    expect(await statusOf(url, { path }), path).toBe(404);
  }
  expect((await fetch(url, { method: 'POST' })).status).toBe(405);
});

test('with a host, every route needs the token in the URL', async () => {
  const { url } = await serve(hostedRun(night().launch), { host: '127.0.0.1' });
  const { search } = new URL(url);
  expect(search).toMatch(/^\?token=[\w-]{24}$/);
  for (const path of ['/', '/update', '/details', '/details/1', '/diffs/1', '/change', '/records/r-0002']) {
    expect(await statusOf(url, { path }), path).toBe(403);
    expect(await statusOf(url, { path: `${path}?token=wrong` }), path).toBe(403);
    expect(await statusOf(url, { path: path + search }), path).toBe(200);
  }
  expect(await statusOf(url, { headers: { host: 'example.com' } })).toBe(403);
});

test('an update holds only the parts that have changed', async () => {
  const { launch, append } = night('acting');
  const { get } = await serve(hostedRun(launch));
  const { tags } = await get('update');
  const changed = async () => Object.keys((await get(`update?known=${tags.join('&known=')}`)).parts);
  expect((await changed()).filter((name) => name !== 'now')).toEqual([]);
  append({ type: 'iteration_ended', n: 6, outcome: 'failed' });
  expect(await changed()).toEqual(['now', 'overview', 'history']);
});
