import { unescape as percentDecoded } from 'node:querystring';
import type { Message } from '../../core/alerts/message.ts';
import { clip, oneLine, printable } from '../../core/text.ts';
import type { Channel } from './channels.ts';

export interface Post {
  url: URL;
  headers: Record<string, string>;
  body: string;
}

/** Within Pushover's 250 characters, and ntfy's 1 KB once it is encoded. */
const TITLE_CHARS = 200;
const PUSHOVER_CHARS = 1024;
/** At 4,096 bytes ntfy turns a message into an attachment. */
const NTFY_BYTES = 4095;
const DISCORD_CHARS = 2000;
/** Slack cuts at 40,000, but may split a message that is longer than this. */
const SLACK_CHARS = 4000;
const DISCORD_SUPPRESS_EMBEDS = 1 << 2;
const DISCORD_SUPPRESS_NOTIFICATIONS = 1 << 12;
const DISCORD_PATH = /^\/api(?:\/v\d+)?\/webhooks\/\d+\/[^/]+\/?$/;

/** The service's HTTP request: within its size limits, and with markup escaped. */
export function buildRequest(channel: Channel, message: Message, maxChars: number): Post {
  const { title, body } = shortened(message, maxChars);
  const { link } = message;
  const isQuiet = message.kind === 'digest';
  const url = new URL(channel.url);
  const login = url.username || url.password ? percentDecoded(`${url.username}:${url.password}`) : null;
  // `fetch` refuses a URL that holds a login, with an error that quotes it.
  Object.assign(url, { username: '', password: '' });
  const headers: Post['headers'] = login ? { Authorization: `Basic ${base64(login)}` } : {};
  const post = (type: string, content: string): Post => ({
    url,
    headers: { ...headers, 'Content-Type': type },
    body: content,
  });

  switch (channel.service) {
    case 'pushover': {
      const { user, token } = channel;
      const form = { token, user, title, message: clip(body, PUSHOVER_CHARS), priority: isQuiet ? '-1' : '0' };
      return post(
        'application/x-www-form-urlencoded',
        new URLSearchParams({ ...form, ...(link && { url: link }) }).toString(),
      );
    }
    case 'ntfy':
      if (channel.token) headers.Authorization = `Bearer ${channel.token}`;
      headers.Title = /[^ -~]|=\?/.test(title) ? `=?UTF-8?B?${base64(title)}?=` : title;
      if (link) headers.Click = link;
      headers.Priority = isQuiet ? '2' : '3';
      return post('text/plain; charset=utf-8', truncateTo(body, NTFY_BYTES, Buffer.byteLength));
    case 'webhook':
      // Otherwise Discord answers before it has saved the message, and says nothing if it could not.
      if (DISCORD_PATH.test(url.pathname)) url.searchParams.set('wait', 'true');
      return post('application/json', JSON.stringify(webhookFields(`${title}\n${body}`, maxChars, isQuiet, link)));
  }
}

/** Title and body as plain text, with at most `maxChars` between them. Services refuse an empty body. */
export function shortened(message: Message, maxChars: number): Pick<Message, 'title' | 'body'> {
  const title = oneLine(
    message.title,
    Math.min(TITLE_CHARS, Math.max(maxChars / 2, maxChars - message.body.length - 1)),
  );
  return { title, body: clip(printable(message.body) || '…', maxChars - title.length - 1) };
}

/** Slack reads `text` and Discord `content`, and each ignores the other's fields. */
function webhookFields(text: string, maxChars: number, isQuiet: boolean, link?: string): object {
  // The link is neither cut nor escaped, or it would not lead to the page.
  const end = link ? `\n${link}` : '';
  const escapedWithin = (max: number, escaped: (text: string) => string): string =>
    escaped(truncateTo(text, Math.min(max - end.length, maxChars), (part) => escaped(part).length)) + end;
  return {
    text: escapedWithin(SLACK_CHARS, forSlack),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    content: escapedWithin(DISCORD_CHARS, forDiscord),
    allowed_mentions: { parse: [] },
    flags: DISCORD_SUPPRESS_EMBEDS | (isQuiet ? DISCORD_SUPPRESS_NOTIFICATIONS : 0),
  };
}

function forSlack(text: string): string {
  return withoutMentions(text).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

function forDiscord(text: string): string {
  return withoutMentions(text).replace(/[\\*_~`|<>[\]]|^-|^#(?=[# ])/gm, '\\$&');
}

/** A zero-width space disables mentions even on services that ignore `allowed_mentions`. */
function withoutMentions(text: string): string {
  return text.replace(/@(?=\S)/g, '@\u200b').replace(/<(?=[!#])/g, '<\u200b');
}

/** Truncates before escaping, so that no escape or character is split. A character measures at most five. */
function truncateTo(text: string, max: number, measure: (text: string) => number): string {
  let part = clip(text, max);
  while (part.length > 1 && measure(part) > max) part = clip(text, part.length - Math.ceil((measure(part) - max) / 5));
  return part;
}

function base64(text: string): string {
  return Buffer.from(text).toString('base64');
}
