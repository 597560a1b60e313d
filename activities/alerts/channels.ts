import type { Config } from '../../core/config/schema.ts';
import { messageOf } from '../../core/errors.ts';
import { formatSpan } from '../../core/text.ts';
import type { Environment } from '../store/environment.ts';
import { proxyFor } from '../store/proxy.ts';
import { alertVariables } from './variables.ts';

type Service = Exclude<Config['report']['notify'], 'auto' | 'none'>;

/** Where messages go. Everything in it but `service` is a secret. */
export type Channel = { proxy?: string } & (
  | { service: 'pushover'; url: URL; user: string; token: string }
  | { service: 'ntfy'; url: URL; token: string | null }
  | { service: 'webhook'; url: URL }
);

/** `text` is safe to show: it names variables, never values. No channel is `ok` unless one was configured. */
export interface ChannelChoice {
  channel: Channel | null;
  ok: boolean;
  text: string;
}

export const SERVICE_NAMES: Record<Service, string> = { pushover: 'Pushover', ntfy: 'ntfy', webhook: 'the webhook' };

const REQUIRED: Record<Service, string[]> = {
  pushover: ['PO_USER', 'PO_TOKEN'],
  ntfy: ['NTFY_URL'],
  webhook: ['OUROBOROS_WEBHOOK_URL'],
};
const SERVICES = Object.keys(REQUIRED) as Service[];
const PUSHOVER_URL = 'https://api.pushover.net/1/messages.json';

/** Where a run launched in `root` would send its alerts. It sends nothing. */
export function describeNotifications(config: Config, env: Environment, root: string): { ok: boolean; text: string } {
  const { ok, text } = chooseChannel(config.report, alertVariables(env, root));
  return { ok, text };
}

/** Under `auto`, the first fully configured service. */
export function chooseChannel({ notify, every }: Config['report'], variables: Environment): ChannelChoice {
  if (notify === 'none') return { channel: null, ok: true, text: 'Alerts are off, since report.notify is none.' };
  const configured = notify === 'auto' ? SERVICES.filter((each) => REQUIRED[each].some((n) => variables[n])) : [notify];
  const found = configured.map((service) => withProxy(channelOf(service, variables), variables));
  const channel = found.find((each) => typeof each !== 'string');
  if (channel) {
    const digests = every === null ? '' : `, with a digest every ${formatSpan(every)}`;
    return { channel, ok: true, text: `Alerts go to ${SERVICE_NAMES[channel.service]}${digests}.` };
  }
  if (found.length > 0) return { channel: null, ok: false, text: `No alerts can be sent. ${found.join(' ')}` };
  const choices = SERVICES.map((service) => REQUIRED[service].join(' and ')).join(', or ');
  return { channel: null, ok: true, text: `Alerts are off. For them, set ${choices}, in the environment or .env.` };
}

function withProxy(channel: Channel | string, variables: Environment): Channel | string {
  if (typeof channel === 'string') return channel;
  try {
    return { ...channel, proxy: proxyFor(channel.url, variables) ?? undefined };
  } catch (error) {
    return messageOf(error);
  }
}

/** The channel, or what is wrong with its variables. */
function channelOf(service: Service, variables: Environment): Channel | string {
  const missing = REQUIRED[service].filter((name) => !variables[name]);
  if (missing.length > 0) return `Set ${missing.join(' and ')}, in the environment or .env.`;
  const { PO_USER: user = '', PO_TOKEN: token = '', NTFY_TOKEN = null } = variables;
  const name = { pushover: 'OUROBOROS_PUSHOVER_URL', ntfy: 'NTFY_URL', webhook: 'OUROBOROS_WEBHOOK_URL' }[service];
  const address = variables[name] ?? PUSHOVER_URL;
  const url = URL.canParse(address) ? new URL(address) : null;
  if (!url || !/^https?:$/.test(url.protocol)) return `${name} is not a URL that starts with https:// or http://.`;
  if (service === 'pushover') return { service, url, user, token };
  if (service === 'webhook') return { service, url };
  url.pathname = url.pathname.replace(/\/+$/, '');
  if (url.pathname === '/') return 'NTFY_URL names no topic. Add one, as in https://ntfy.sh/your-topic.';
  if (NTFY_TOKEN && /[^!-~]/.test(NTFY_TOKEN)) return 'NTFY_TOKEN has a space or an odd character. Copy it again.';
  return { service, url, token: NTFY_TOKEN };
}
