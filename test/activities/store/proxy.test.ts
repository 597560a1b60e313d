import { expect, test } from 'vitest';
import { chooseChannel } from '../../../activities/alerts/channels.ts';
import { send } from '../../../activities/alerts/post.ts';
import { alertVariables } from '../../../activities/alerts/variables.ts';
import { proxyFor } from '../../../activities/store/proxy.ts';
import { defaultConfig } from '../../../core/config/schema.ts';
import { endpoint } from '../../support/endpoint.ts';
import { loopbackProxy } from '../../support/proxy.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';

const PROXY = 'http://proxy.test:3128/';

test.each([
  ['https://a.test', '', true],
  ['https://a.test', '*', false],
  ['https://a.test', 'b.test, A.test', false],
  ['https://deep.a.test', '.a.test', false],
  ['https://deep.a.test', '*.a.test', false],
  ['https://bad-a.test', 'a.test', true],
  ['https://a.test', 'a.test:443', false],
  ['https://a.test:8443', 'a.test:443', true],
  ['https://10.1.2.3', '10.0.0.0/8', false],
  ['https://11.1.2.3', '10.0.0.0/8,10.0.0.0/99', true],
  ['https://[fd00::1]', 'fd00::/8', false],
  ['https://localhost:7233', '', false],
  ['https://127.0.0.2', '', false],
  ['https://[::1]', '', false],
  ['http://a.test', '', false],
])('%s with NO_PROXY=%s goes through HTTPS_PROXY: %s', (url, NO_PROXY, isProxied) => {
  expect(proxyFor(new URL(url), { HTTPS_PROXY: PROXY, NO_PROXY })).toBe(isProxied ? PROXY : null);
});

test('a proxy may lack its scheme, and one of another kind is refused without its password', () => {
  const url = new URL('https://a.test');
  expect(proxyFor(url, { https_proxy: 'proxy.test:3128' })).toBe(PROXY);
  expect(() => proxyFor(url, { HTTPS_PROXY: 'socks5://me:planted@proxy.test' })).toThrow(/^(?!.*planted)HTTPS_PROXY/);
});

test("an alert goes through the launching shell's proxy, and never through one that .env names", async () => {
  const [phone, proxy, root] = [await endpoint(), await loopbackProxy(), scratchFolder()];
  const host = `phone.test:${new URL(phone.url).port}`;
  const channelFor = (env) => chooseChannel(defaultConfig().report, alertVariables(env, root)).channel;
  expect(alertVariables({ HTTP_PROXY: proxy.url }, root)).toEqual({});
  writeFiles(root, { '.env': `NTFY_URL=http://${host}/topic\nHTTP_PROXY=${PROXY}\n` });
  expect(channelFor({}).proxy).toBeUndefined();
  const message = { kind: 'digest', title: 'Title', body: 'Body', at: 0 };

  expect(await send(channelFor({ HTTP_PROXY: proxy.url }), message, 1000)).toMatchObject({ kind: 'sent' });
  expect(phone.requests).toMatchObject([{ url: '/topic', body: 'Body' }]);

  // The endpoint speaks no TLS, so this shows only the tunnel.
  await send(channelFor({ HTTPS_PROXY: proxy.url, NTFY_URL: `https://${host}/topic` }), message, 1000);
  expect(proxy.asked).toEqual([host, host]);
});
