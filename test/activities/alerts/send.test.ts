import { expect, test } from 'vitest';
import { chooseChannel } from '../../../activities/alerts/channels.ts';
import { send } from '../../../activities/alerts/post.ts';
import { endpoint } from '../../support/endpoint.ts';
import { until } from '../../support/scratch.ts';

const MESSAGE = { kind: 'stuck', title: 'Stuck', body: 'Words.' };

function channelAt(notify, url) {
  const variables = {
    PO_USER: 'hush-user',
    PO_TOKEN: 'hush-token',
    OUROBOROS_PUSHOVER_URL: `${url}/1/messages.json`,
    NTFY_URL: `${url.replace('//', '//me:hush%40pass@')}/hush-topic/`,
    OUROBOROS_WEBHOOK_URL: `${url}/services/T1/hush-hook?sig=hush-signature`,
  };
  return chooseChannel({ notify, every: null }, variables).channel;
}

async function received(service, message, maxChars = 100_000) {
  const { url, requests } = await endpoint();
  expect((await send(channelAt(service, url), { ...MESSAGE, ...message }, maxChars)).kind).toBe('sent');
  return requests[0];
}

test('a link to the page arrives whole, however short the message is cut', async () => {
  const link = 'https://box.example/my_run/#iteration=3';
  const message = { link, body: 'word '.repeat(900) };
  expect(new URLSearchParams((await received('pushover', message, 50)).body).get('url')).toBe(link);
  expect((await received('ntfy', message, 50)).headers.click).toBe(link);
  const { text, content } = JSON.parse((await received('webhook', message)).body);
  expect([text, content].map((each) => each.split('\n').at(-1))).toEqual([link, link]);
  expect(content.length).toBeLessThanOrEqual(2000);
});

test('Pushover gets a form within its limits, and a digest makes no sound', async () => {
  const { body } = await received('pushover', { kind: 'digest', title: 't'.repeat(300), body: 'a&html=1'.repeat(200) });

  expect(Object.fromEntries(new URLSearchParams(body))).toEqual({
    user: 'hush-user',
    token: 'hush-token',
    title: `${'t'.repeat(199)}…`,
    message: `${'a&html=1'.repeat(128).slice(0, -1)}…`,
    priority: '-1',
  });
});

test('ntfy gets whole characters under 4,096 bytes, a login from the URL, and a title that stays one header', async () => {
  const { url, headers, body } = await received('ntfy', { title: 'Café\r\nClick: x', body: '🐍'.repeat(2000) });

  expect(url).toBe('/hush-topic');
  expect(body).toBe(`${'🐍'.repeat(1023)}…`);
  expect(headers.authorization).toBe(`Basic ${btoa('me:hush@pass')}`);
  expect(headers.title).toBe(`=?UTF-8?B?${Buffer.from('Café Click: x').toString('base64')}?=`);
  expect(headers.click).toBeUndefined();
});

test('a webhook gets text that mentions nobody and formats nothing, in Slack or in Discord', async () => {
  const { body } = await received('webhook', { body: '# @everyone <!channel> **a** [b](c) &\n#3 kept' });

  expect(JSON.parse(body)).toMatchObject({
    text: 'Stuck\n# @\u200beveryone &lt;\u200b!channel&gt; **a** [b](c) &amp;\n#3 kept',
    mrkdwn: false,
    content: 'Stuck\n\\# @\u200beveryone \\<\u200b!channel\\> \\*\\*a\\*\\* \\[b\\](c) &\n#3 kept',
    allowed_mentions: { parse: [] },
  });
});

test('Discord is asked to confirm a message, and a digest makes no sound there', async () => {
  const { url, requests } = await endpoint();
  const discord = { service: 'webhook', url: new URL(`${url}/api/webhooks/1/hook?thread_id=2`) };

  for (const kind of ['stuck', 'digest']) await send(discord, { ...MESSAGE, kind }, 1000);

  expect(requests.map(({ body }) => JSON.parse(body).flags)).toEqual([4, 4100]);
  expect(requests[0].url).toBe('/api/webhooks/1/hook?thread_id=2&wait=true');
  expect((await received('webhook', {})).url).toBe('/services/T1/hush-hook?sig=hush-signature');
});

test('escapes count toward a webhook’s limits, and title and body toward max_chars', async () => {
  const { text, content } = JSON.parse((await received('webhook', { body: '*&'.repeat(5000) })).body);
  expect(text).toMatch(/^Stuck\n(\*|&amp;){1300,}…$/);
  expect(text.length).toBeLessThanOrEqual(4000);
  expect(content).toMatch(/^Stuck\n(\\\*|&){1300,}…$/);
  expect(content.length).toBeLessThanOrEqual(2000);

  const { headers, body } = await received('ntfy', { body: 'w'.repeat(500) }, 100);
  expect(`${headers.title}\n${body}`).toHaveLength(100);
});

test.each([
  ['webhook', { status: 204 }, { kind: 'sent' }],
  ['webhook', { status: 429, headers: { 'Retry-After': '30' } }, { kind: 'later', retryAfterMs: 30_000 }],
  ['webhook', { status: 429, body: '{"retry_after": 64.5}' }, { kind: 'later', retryAfterMs: 64_500 }],
  ['ntfy', { status: 429, headers: { 'Retry-After': 'soon' } }, { kind: 'later', retryAfterMs: 0 }],
  ['pushover', { status: 429 }, { kind: 'refused' }],
  ['pushover', { status: 400, body: '{"user":"invalid","status":0}' }, { kind: 'gone' }],
  ['pushover', { status: 400, body: '{"token":"invalid","status":0}' }, { kind: 'gone' }],
  ['pushover', { status: 400, body: '{"message":"cannot be blank","status":0}' }, { kind: 'refused' }],
  ['pushover', { status: 500 }, { kind: 'later' }],
  ['webhook', { status: 400, body: 'no_text' }, { kind: 'refused', text: 'the webhook answered 400: no_text' }],
  ['webhook', { status: 404 }, { kind: 'gone' }],
  ['pushover', { status: 307, headers: { Location: '/elsewhere' } }, { kind: 'refused' }],
])('%s answering %j is %j, after one request', async (service, answer, delivery) => {
  const { url, requests } = await endpoint(() => answer);

  expect(await send(channelAt(service, url), MESSAGE, 1000)).toMatchObject(delivery);
  expect(requests).toHaveLength(1);
});

test.each(['pushover', 'ntfy', 'webhook'])('no secret of %s is in what is said of a failure', async (service) => {
  const echo = await endpoint(({ url, body, headers }) => ({
    status: 400,
    body: `No ${url} ${body} ${headers.authorization}`,
  }));
  const { text } = await send(channelAt(service, echo.url), MESSAGE, 1000);
  expect(text).toContain('Words.');
  expect(text).not.toMatch(new RegExp(`hush|${btoa('me:hush@pass')}`));

  echo.close();
  expect((await send(channelAt(service, echo.url), MESSAGE, 1000)).text).toMatch(/^no answer from [\w ]+ \(\w+\)$/);
});

test('Pushover gets two connections at most, and other services do not wait for it', async () => {
  const slow = await endpoint(() => null);
  const sends = [1, 2, 3].map(() => send(channelAt('pushover', slow.url), MESSAGE, 1000));
  await until(() => slow.requests.length >= 2);

  await received('ntfy', {});

  expect(slow.requests).toHaveLength(2);
  slow.close();
  expect((await Promise.all(sends)).map(({ kind }) => kind)).toEqual(['later', 'later', 'later']);
});
