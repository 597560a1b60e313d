import { mkdtempSync, rmSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { networkRules } from '../../../activities/process/sandbox/network-rules.ts';
import { hasSandbox, serve } from '../../support/sandbox.ts';
import { sandboxSite } from './site.ts';

const direct = (host, port) => `socat -u /dev/null TCP:${host}:${port}`;
const get = (url) => `curl -fsS --max-time 20 '${url}' | grep hello`;
const viaProxy = (url, flags = '') => `curl -fsS --max-time 20 --noproxy '' ${flags} '${url}' | grep hello`;
/** The proxy gets the host as it is written here. */
const tunnel = (host, port) =>
  `bash -c 'exec 3<>/dev/tcp/127.0.0.1/3128; printf "CONNECT ${host}:${port} HTTP/1.1\\r\\n\\r\\n" >&3; head -1 <&3' | grep ' 200'`;

describe.skipIf(!hasSandbox)('in the sandbox', () => {
  test('the proxy is reached although TMPDIR has a space in it', async () => {
    const site = sandboxSite();
    const { port, url } = await serve('hello');
    const temp = mkdtempSync('/tmp/a b-');
    onTestFinished(() => rmSync(temp, { recursive: true, force: true }));
    vi.stubEnv('TMPDIR', temp);

    const { output } = await site.run(get(url), { sandbox: { network: [`localhost:${port}`] } });
    expect(output).toMatch(/^hello/);
  });

  test('an open network leaves out this machine, by any spelling, but for a listed service and its own servers', async () => {
    const site = sandboxSite();
    const [temporal, other, database] = [await serve('hello'), await serve('hello'), await serve('hello')];
    const spellings = [
      '127.0.0.1',
      'localhost',
      'LOCALHOST.',
      'a.localhost',
      '127.1',
      '2130706433',
      '0x7f.1',
      '0.0.0.0',
    ];
    spellings.push('[::ffff:127.0.0.1]', '[::ffff:7f00:1]');
    const ways = ({ port, url }, name) => ({
      [`${name}Direct`]: direct('127.0.0.1', port),
      [`${name}Http`]: viaProxy(url),
      [`${name}Socks`]: viaProxy(url, '-x socks5h://127.0.0.1:1080'),
      ...Object.fromEntries(spellings.map((host, index) => [`${name}${index}`, tunnel(host, port)])),
    });
    const forbidden = { ...ways(temporal, 'temporal'), ...ways(other, 'other') };
    const ordinary = {
      listed: get(database.url),
      listedTunnel: tunnel('127.1', database.port),
      own: `node -e 'const s = http.createServer((_, r) => r.end("hello")).listen(0, "127.0.0.1", () =>
        child_process.exec("curl -f http://localhost:" + s.address().port, (_, out) => { console.log(out); process.exit() }))' | grep hello`,
    };
    const network = ['open', `localhost:${database.port}`, `127.0.0.1:${temporal.port}`];
    const options = { sandbox: { network }, temporal: [`127.0.0.1:${temporal.port}`] };
    // A listed port always has a relay inside. What matters is that nothing arrives.
    forbidden.temporalDirect = get(temporal.url);

    const { yes, no, refusals, output } = await site.attempt({ ...forbidden, ...ordinary }, options);
    expect(yes, output).toEqual(Object.keys(ordinary));
    expect(no).toEqual(Object.keys(forbidden));
    expect([...temporal.asked, ...other.asked]).toEqual([]);
    const entryFor = ({ port }) => refusals.find(({ target }) => target === `127.0.0.1:${port}`).entry;
    expect([entryFor(temporal), entryFor(other)]).toEqual([null, `localhost:${other.port}`]);
    const control = { temporal: get(temporal.url), other: direct('127.0.0.1', other.port) };
    expect((await site.attempt(control, { sandbox: false })).no).toEqual([]);
  });

  test("hosts are reached through the user's proxy, whose password stays outside, and refusals are counted", async () => {
    const site = sandboxSite();
    const logins = [];
    const proxy = await serve(({ headers }) => logins.push(headers['proxy-authorization']) && 'hello');
    const address = `http://user:s3cr3tpassw0rd@127.0.0.1:${proxy.port}`;
    const env = { HTTPS_PROXY: address, http_proxy: address };
    const commands = {
      ...{ listed: get('http://packages.test/'), below: viaProxy('http://a.mirror.test/', '--proxytunnel') },
      ...{ other: get('http://other.test/'), again: get('http://other.test/') },
      ...{ proxy: tunnel('127.0.0.1', proxy.port), password: 'env | grep s3cr3t' },
    };
    const listed = await site.attempt(commands, { env, sandbox: { network: ['packages.test', '*.mirror.test'] } });
    expect(listed.yes).toEqual(['listed', 'below']);
    expect(proxy.asked).toEqual(['http://packages.test/', 'a.mirror.test:80', '/']);
    expect(logins[0]).toBe(`Basic ${btoa('user:s3cr3tpassw0rd')}`);
    expect(listed.refusals[0]).toEqual({ kind: 'network', target: 'other.test:80', count: 2, entry: 'other.test' });
    expect((await site.attempt(commands, { env })).no).toEqual(['proxy', 'password']);
  });

  test('a refusal is not taken for a lost login or a limit, nor a limit for a refusal', async () => {
    const site = sandboxSite();
    const model = await serve('hello');
    const sandbox = { network: [`localhost:${model.port}`] };
    const failing = async (first, words) =>
      (await site.run(`${first} curl -s http://model.test/; echo "${words}" >&2; exit 1`, { sandbox })).outcome;
    for (const words of ['Failed to authenticate', 'You have hit your usage limit', 'Connection error']) {
      expect(await failing('', words)).toMatchObject({
        kind: 'error',
        detail: expect.stringContaining(
          `model.test:80. To allow it: sandbox: { enabled: true, network: [localhost:${model.port}, model.test] }`,
        ),
      });
    }
    const quiet = `exec >/dev/null; curl -s ${model.url};`;
    expect((await failing(quiet, 'Please log in again: status 403')).kind).toBe('error');
    expect((await failing(quiet, 'You have hit your usage limit')).kind).toBe('limit');
  });
});

// Nothing is dialled or looked up here: the names resolve from this table, to addresses kept for documentation.
test("a team's cluster is refused by its addresses, on every port that is not listed", async () => {
  const names = {
    ...{ 'temporal.test': ['192.0.2.1'], 'alias.test': ['192.0.2.9', '192.0.2.1'], 'home.test': ['127.0.0.1'] },
    'packages.test': ['192.0.2.9'],
  };
  const looked = [];
  const resolve = async (host) => looked.push(host) && (names[host] ?? []);
  const allowed = async (network, host, port, isProxied = false) =>
    (await networkRules(network, ['temporal.test:7233'], resolve)(host, port, isProxied)).allowed;
  for (const host of ['temporal.test', 'alias.test', '192.0.2.1', '64:ff9b::c000:201']) {
    expect(await allowed(['open', `${host.includes(':') ? `[${host}]` : host}:7233`], host, 7233), host).toBe(false);
    expect(await allowed(['open', 'alias.test'], host, 8233), host).toBe(false);
  }
  expect(await allowed(['open', 'home.test'], 'home.test', 8000)).toBe(false);
  expect(await allowed(['open'], 'unknown.test', 7233, true)).toBe(false);
  expect(await allowed(['open'], 'unknown.test', 443, true)).toBe(true);
  expect(await allowed(['open'], 'packages.test', 443)).toBe(true);
  expect(await allowed(['alias.test:443'], 'alias.test', 443)).toBe(true);
  expect(await allowed(['packages.test'], 'message.test', 443)).toBe(false);
  expect(looked).not.toContain('message.test');
});
