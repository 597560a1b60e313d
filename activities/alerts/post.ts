import { setTimeout as sleep } from 'node:timers/promises';
import type { Message } from '../../core/alerts/message.ts';
import type { Delivery } from '../../core/alerts/outbox.ts';
import { oneLine } from '../../core/text.ts';
import { fetchThrough } from '../store/proxy.ts';
import { type Channel, SERVICE_NAMES } from './channels.ts';
import { buildRequest, type Post } from './request.ts';

const TIMEOUT_MS = 15_000;
const ANSWER_BYTES = 4096;
const PUSHOVER_CONNECTIONS = 2;
/** The address or key is wrong. Discord bans clients that keep calling. */
const GONE = [401, 403, 404, 410];
/** Pushover reports the same with a 400, and also bans. */
const PUSHOVER_GONE = /"(?:user|token)":\s*"invalid"/;

const pushoverCalls = new Map<string, number>();

/** One delivery attempt. It never throws. */
export async function send(channel: Channel, message: Message, maxChars: number): Promise<Delivery> {
  const post = buildRequest(channel, message, maxChars);
  if (channel.service !== 'pushover') return call(channel, post);
  const { origin } = post.url;
  const calls = (): number => pushoverCalls.get(origin) ?? 0;
  while (calls() >= PUSHOVER_CONNECTIONS) await sleep(100);
  pushoverCalls.set(origin, calls() + 1);
  return call(channel, post).finally(() => pushoverCalls.set(origin, calls() - 1));
}

async function call(channel: Channel, post: Post): Promise<Delivery> {
  const { url, headers, body } = post;
  const name = SERVICE_NAMES[channel.service];
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  let response: Response;
  try {
    response = await fetchThrough(channel.proxy ?? null, url, {
      method: 'POST',
      headers,
      body,
      redirect: 'manual',
      signal,
    });
  } catch (error) {
    // Only the code: the message may quote the address.
    const code = (error as { cause?: { code?: string } }).cause?.code;
    const why = signal.aborted ? 'it took too long' : (code ?? 'the request failed');
    return { kind: 'later', text: `no answer from ${name} (${why})`, retryAfterMs: 0 };
  }

  const { status } = response;
  const answer = await readBodyStart(response);
  const answered = `${name} answered ${status}`;
  if (response.ok) return { kind: 'sent', text: answered };
  if (status < 400) return { kind: 'refused', text: `${answered}, a redirect. Set the address that it leads to` };
  const text = [answered, oneLine(withoutSecrets(answer, channel, post), 300)].filter(Boolean).join(': ');
  // Never retry a Pushover 4xx: its 429 means that the monthly quota is used up.
  const isTemporary = status >= 500 || (channel.service !== 'pushover' && (status === 408 || status === 429));
  if (isTemporary) return { kind: 'later', text, retryAfterMs: retryAfterMs(response, answer) };
  const isGone = GONE.includes(status) || (channel.service === 'pushover' && PUSHOVER_GONE.test(answer));
  return { kind: isGone ? 'gone' : 'refused', text };
}

/** The body may be endless or cut off. The status still counts. */
async function readBodyStart({ body }: Response): Promise<string> {
  let bytes = Buffer.alloc(0);
  try {
    for await (const chunk of body ?? []) {
      bytes = Buffer.concat([bytes, chunk]);
      if (bytes.length >= ANSWER_BYTES) break;
    }
  } catch {}
  return bytes.toString();
}

/** The header holds seconds or a date. Discord also gives seconds in the body. */
function retryAfterMs({ headers }: Response, answer: string): number {
  const stated = headers.get('retry-after') ?? /"retry_after":\s*([\d.]+)/.exec(answer)?.[1] ?? '0';
  const ms = /^[\d.]+$/.test(stated) ? Number(stated) * 1000 : Date.parse(stated) - Date.now();
  return Number.isFinite(ms) ? Math.max(0, Math.ceil(ms)) : 0;
}

/** An error page may echo the request, and a topic or a webhook's path is a secret. */
function withoutSecrets(answer: string, { url, service: _, ...keys }: Channel, { headers }: Post): string {
  const path = url.pathname.split('/');
  const secrets = [path.at(-1), url.password, headers.Authorization?.split(' ')[1], ...Object.values(keys)];
  const likely = [...path, ...url.searchParams.values(), ...url.search.split(/[?&=]/)].filter(
    (part) => part.length > 8,
  );
  return [...secrets, ...likely]
    .flatMap((secret) => secret || [])
    .sort((a, b) => b.length - a.length)
    .reduce((text, secret) => text.replaceAll(secret, '[secret]'), answer);
}
