import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { planHost } from '../../../worker/host/plan.ts';
import { findServerBinary } from '../../../worker/server/binary.ts';
import { markDatabaseUsable, prepareDatabase } from '../../../worker/server/database.ts';
import { cachedBinary, condaSources, installBinary } from '../../../worker/server/install.ts';
import { keptBinary, unchangedPath } from '../../../worker/server/kept-binary.ts';
import { downloadRelease } from '../../../worker/server/release.ts';
import { isOlder } from '../../../worker/server/version.ts';
import { loopbackProxy } from '../../support/proxy.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { listen, plantLiveRun } from '../support.ts';

const quiet = () => {};
let tools = '';

function script(path, body) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!/bin/sh\nPATH=/usr/bin:/bin\n${body}\n`, { mode: 0o755 });
  return path;
}

const cli = (path, version) => script(path, `echo asked >>"$0.calls"; echo 'temporal 0.0.0-DEV (Server ${version})'`);

beforeEach(() => {
  tools = scratchFolder();
  vi.stubEnv('XDG_CACHE_HOME', scratchFolder());
  vi.stubEnv('OUROBOROS_TEMPORAL_BIN', '');
});
afterEach(() => void vi.unstubAllEnvs());

test('the variable comes before PATH, and PATH before the cache unless its server is too old', async () => {
  vi.stubEnv('PATH', tools);
  cli(cachedBinary(), '1.31.0');
  cli(join(tools, 'temporal'), '1.9.0');
  expect((await findServerBinary(null, quiet)).path).toBe(cachedBinary());
  const onPath = cli(join(tools, 'temporal'), '1.32.0');
  expect((await findServerBinary(null, quiet)).path).toBe(onPath);
  vi.stubEnv('OUROBOROS_TEMPORAL_BIN', cli(join(tools, 'named'), '1.31.0'));
  expect((await findServerBinary(null, quiet)).path).toBe(join(tools, 'named'));
  vi.stubEnv('OUROBOROS_TEMPORAL_BIN', join(tools, 'missing'));
  await expect(findServerBinary(null, quiet)).rejects.toThrow(/OUROBOROS_TEMPORAL_BIN should name/);
});

test("a database keeps to its server's version, which is asked for only when the program has changed", async () => {
  vi.stubEnv('PATH', tools);
  cli(cachedBinary(), '1.31.0');
  const path = cli(join(tools, 'temporal'), '1.31.2');
  const last = await findServerBinary(null, quiet);
  expect(await findServerBinary(last, quiet)).toEqual(last);
  expect(readFileSync(`${path}.calls`, 'utf8')).toBe('asked\n');

  cli(path, '1.40.10');
  expect((await findServerBinary(last, quiet)).path).toBe(cachedBinary());
  const unmatched = { ...last, serverVersion: '1.35.0' };
  await expect(findServerBinary(unmatched, quiet)).rejects.toThrow(/needs Temporal server 1.35.0/);
  vi.stubEnv('OUROBOROS_TEMPORAL_BIN', path);
  await expect(findServerBinary(last, quiet)).rejects.toThrow(/needs Temporal server 1.31.2.* has 1.40.10/);
});

test('a server on PATH is copied, so that its database outlives an upgrade', async () => {
  vi.stubEnv('PATH', tools);
  vi.stubEnv('OUROBOROS_HOME', scratchFolder());
  const path = cli(join(tools, 'temporal'), '1.32.0');
  const { binary } = await planHost(null, quiet);
  const database = prepareDatabase(binary);
  writeFileSync(database, 'SQLite format 3\0');
  markDatabaseUsable(binary);
  const run = plantLiveRun({ folder: process.env.OUROBOROS_HOME });

  cli(path, '1.33.10');
  expect((await execa(unchangedPath(binary))).stdout).toContain('1.32.0');
  expect((await planHost(null, quiet)).binary.serverVersion).toBe('1.32.0');

  // With the copy gone too, only a live run keeps the database in use.
  rmSync(keptBinary(binary));
  await expect(planHost(null, quiet)).rejects.toThrow(/needs Temporal server 1.32.0.*ouroboros stop --now/);
  rmSync(run, { recursive: true });
  const upgraded = (await planHost(null, quiet)).binary;
  expect(upgraded).toMatchObject({ path, serverVersion: '1.33.10' });
  expect(existsSync(prepareDatabase(upgraded))).toBe(false);
  expect(readdirSync(dirname(database))).toContainEqual(expect.stringMatching(/^temporal\.db\.old-/));
});

test('an install is over when one in another container has filled the cache', async () => {
  const overtaken = async (scratch) => {
    cli(cachedBinary(), '1.31.0');
    rmSync(scratch, { recursive: true });
    return join(scratch, 'temporal');
  };
  const next = vi.fn();
  await installBinary(quiet, [
    { name: 'first', fetch: overtaken },
    { name: 'second', fetch: next },
  ]);
  expect(next).not.toHaveBeenCalled();
});

test('when one installer fails the next is tried, and only the program is kept', async () => {
  vi.stubEnv('PATH', tools);
  script(join(tools, 'micromamba'), 'echo no such channel >&2; exit 1');
  await expect(installBinary(quiet, condaSources())).rejects.toThrow(/with micromamba: no such channel/);

  script(join(tools, 'conda'), 'mkdir -p "$5/bin"; echo "$@" >"$5/bin/temporal"');
  await installBinary(quiet, condaSources());

  expect(readFileSync(cachedBinary(), 'utf8')).toContain('--override-channels --channel conda-forge temporalio-cli==');
  expect(readdirSync(dirname(cachedBinary())).sort()).toEqual(['lock', 'temporal']);
});

test('a release is unpacked, with a progress bar, only if its checksum is right', async () => {
  cli(join(tools, 'temporal'), '1.31.0');
  const { stdout: archive } = await execa('tar', ['-czf', '-', 'temporal'], {
    cwd: tools,
    encoding: 'buffer',
    stripFinalNewline: false,
  });
  const server = createServer((request, response) => {
    response.writeHead(request.url === '/cli' ? 200 : 404, { 'content-length': archive.length }).end(archive);
  });
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${await listen(server)}/cli`;
  const sha256 = createHash('sha256').update(archive).digest('hex');
  const [folder, lines] = [scratchFolder(), []];

  const program = await downloadRelease({ url, sha256 }, folder, (line) => lines.push(line));
  expect((await execa(program)).stdout).toContain('Server 1.31.0');
  expect(lines.at(-1)).toMatch(/^\[#{20}\]/);

  const proxy = await loopbackProxy();
  vi.stubEnv('http_proxy', proxy.url);
  await downloadRelease({ url: url.replace('127.0.0.1', 'releases.test'), sha256 }, folder, quiet);
  expect(proxy.asked).toEqual([`releases.test:${server.address().port}`]);

  rmSync(program);
  await expect(downloadRelease({ url, sha256: '0'.repeat(64) }, folder, quiet)).rejects.toThrow(`but has ${sha256}`);
  await expect(downloadRelease({ url: `${url}-gone`, sha256 }, folder, quiet)).rejects.toThrow('answered 404');
  expect(existsSync(program)).toBe(false);
});

test.each([
  ['1.9.0', '1.10.0'],
  ['1.0.0-beta.2', '1.0.0-beta.10'],
  ['1.0.0-rc.1', '1.0.0'],
  ['1.0.0', '1.0.1-rc.1'],
])('%s is older than %s', (older, newer) => {
  expect([isOlder(older, newer), isOlder(newer, older), isOlder(older, older)]).toEqual([true, false, false]);
});
