import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { oneLine } from '../../../core/text.ts';
import type { Environment } from '../../store/environment.ts';
import { ForgeError } from '../problem.ts';
import { type GhResult, gh } from './gh.ts';

export interface Repository {
  host: string;
  owner: string;
  name: string;
}

interface Response {
  status: number;
  headers: Map<string, string>;
  body: string;
}

export interface ClientOptions {
  /** For one request. */
  timeout?: number;
  /** A rate limit that ends within this time is waited out. A longer one is thrown. */
  patience?: number;
  onWait?: (ms: number) => void;
  /** Ends a wait. */
  signal?: AbortSignal;
}

type Query = Record<string, string>;

const MINUTE = 60_000;
const MAX_PAGES = 100;
const MAX_WAITS = 3;
/** GitHub asks for this much between writes. */
const WRITE_GAP_MS = 1000;
const NOT_LOGGED_IN = 4;
/** The one path that is not under the repository. */
const GRAPHQL = 'graphql';
const ALLOW_ESCAPES = '--allow-escape-sequences';

/** One repository's part of GitHub's REST API, through `gh api`. Paths are relative to the repository. */
export class GitHub {
  readonly repository: Repository;
  private readonly env: Environment;
  private readonly options: ClientOptions;
  private wroteAt = 0;
  /** Set once an answer says that no request is left. */
  private spentUntil = 0;

  constructor(repository: Repository, env: Environment, options: ClientOptions = {}) {
    this.repository = repository;
    this.env = env;
    this.options = options;
  }

  async get<T>(path: string, schema: z.ZodMiniType<T>): Promise<T> {
    return this.parse(path, await this.request(path), schema);
  }

  async send<T>(method: 'POST' | 'PATCH', path: string, data: object, schema: z.ZodMiniType<T>): Promise<T> {
    await sleep(Math.max(0, this.wroteAt + WRITE_GAP_MS - Date.now()));
    const response = await this.request(path, ['--method', method, '--input', '-'], JSON.stringify(data));
    this.wroteAt = Date.now();
    return this.parse(path, response, schema);
  }

  /** Every page of a list. `key` names the field that holds it, where the answer is an object. */
  async list<T>(path: string, item: z.ZodMiniType<T>, options: { query?: Query; key?: string } = {}): Promise<T[]> {
    const { query, key } = options;
    const page = z.pipe(
      z.transform((json: unknown) => (key === undefined ? json : Object(json)[key])),
      z.array(item),
    );
    const items: T[] = [];
    let search: string | undefined = `${new URLSearchParams({ ...query, per_page: '100' })}`;
    for (let pages = 0; search !== undefined; pages++) {
      if (pages === MAX_PAGES) throw new ForgeError('blocked', `The list of ${path} has over ${MAX_PAGES} pages.`);
      const response = await this.request(`${path}?${search}`);
      items.push(...this.parse(path, response, page));
      // Only the query is taken from the link, so the login goes to no other address.
      search = /<[^>?]*\?([^>]*)>;\s*rel="next"/.exec(response.headers.get('link') ?? '')?.[1];
    }
    return items;
  }

  /** A GraphQL query, for what REST does not tell. It gets the repository as `$owner` and `$name`. */
  async query<T>(query: string, variables: object, schema: z.ZodMiniType<T>): Promise<T> {
    const { owner, name } = this.repository;
    const input = JSON.stringify({ query, variables: { ...variables, owner, name } });
    const response = await this.request(GRAPHQL, ['--method', 'POST', '--input', '-'], input);
    return this.parse(GRAPHQL, response, z.object({ data: schema })).data;
  }

  /** An answer that is not JSON. It may hold escape sequences, which a newer `gh` prints only when asked to. */
  async text(path: string): Promise<string> {
    const { stdout } = await gh(['api', '--help'], { env: this.env, timeout: MINUTE });
    return (await this.request(path, stdout.includes(ALLOW_ESCAPES) ? [ALLOW_ESCAPES] : [])).body;
  }

  /** Waits for a rate limit to end, or throws if that is too long. */
  async waitUntil(until: number, mayWait = true): Promise<void> {
    const { patience = 0, onWait, signal } = this.options;
    const left = until - Date.now();
    if (left <= 0) return;
    if (left > patience || !mayWait) {
      const time = new Date(until).toTimeString().slice(0, 5);
      throw new ForgeError('limited', `The rate limit of ${this.repository.host} is reached until ${time}.`, { until });
    }
    onWait?.(left);
    await sleep(left, undefined, { signal });
  }

  private async request(path: string, flags: string[] = [], input?: string): Promise<Response> {
    const { host, owner, name } = this.repository;
    const { timeout = MINUTE } = this.options;
    const endpoint = path === GRAPHQL ? path : `repos/${owner}/${name}${path && `/${path}`}`;
    const args = ['api', '--include', ...flags, endpoint];
    // `--hostname` refuses a host that has a port.
    const env = { ...this.env, GH_HOST: host };
    for (let waits = 0; ; waits++) {
      await this.waitUntil(this.spentUntil, waits <= MAX_WAITS);
      const result = await gh(args, { env, input, timeout });
      const response = parseResponse(result.stdout);
      this.spentUntil = (response && limitEnd(response)) ?? 0;
      if (response && response.status < 300 && result.exitCode === 0) return response;
      // GraphQL refuses with status 200.
      const refusals = path === GRAPHQL ? [200, 403, 429] : [403, 429];
      if (!this.spentUntil || !refusals.includes(response?.status ?? 0)) throw this.failure(path, result, response);
    }
  }

  private failure(path: string, { exitCode, stderr }: GhResult, response: Response | null): ForgeError {
    const { host, owner, name } = this.repository;
    const status = response?.status;
    if (exitCode === null) return new ForgeError('manual', 'gh is not installed.');
    if (exitCode === NOT_LOGGED_IN || status === 401) {
      const remedy = host.includes(':') ? 'Set GH_ENTERPRISE_TOKEN' : `Run "gh auth login --hostname ${host}"`;
      const text = `gh is not logged in to ${host}, or its token has expired. ${remedy}.`;
      return new ForgeError('blocked', text, { status });
    }
    if (path === GRAPHQL && status === 200)
      return new ForgeError('blocked', `${host} refused a query of ${owner}/${name} (${oneLine(stderr, 300)}).`);
    if (!response || response.status < 400 || response.status >= 500) {
      const cause = status && status >= 500 ? `HTTP ${status}` : oneLine(stderr, 200).replace(/\.$/, '');
      return new ForgeError('down', `${host} cannot be reached (${cause}).`, { status });
    }
    const what = `${owner}/${name}${path && `/${path.split('?')[0]}`}`;
    const advice = status === 422 ? '' : ' Check what the account can do there with "gh auth status".';
    return new ForgeError('blocked', `${host} refused ${what} (HTTP ${status}: ${messageIn(response)}).${advice}`, {
      status,
    });
  }

  private parse<T>(path: string, { body }: Response, schema: z.ZodMiniType<T>): T {
    const { success, data } = z.safeParse(schema, jsonOf(body));
    if (success) return data;
    throw new ForgeError('down', `${this.repository.host} did not answer as GitHub does for "${path}".`);
  }
}

function parseResponse(output: string): Response | null {
  const [head, status, lines = ''] = /^HTTP\/\S+ (\d{3}).*\r?\n((?:.+\r?\n)*)\r?\n/.exec(output) ?? [];
  if (!head) return null;
  const fields = [...lines.matchAll(/^([^:]+): *(.*)\r?\n/gm)];
  const headers = new Map(fields.map(([, name = '', value = '']) => [name.toLowerCase(), value]));
  return { status: Number(status), headers, body: output.slice(head.length) };
}

/** When the next request may be sent, by this machine's clock, if the answer speaks of a limit. */
function limitEnd(response: Response): number | null {
  const { status, headers } = response;
  const after = (ms: number): number => Date.now() + Math.min(Math.max(ms, 1000), 60 * MINUTE);
  const isRefusal = status === 403 || status === 429;
  const seconds = Number(headers.get('retry-after'));
  if (isRefusal && seconds >= 0) return after(seconds * 1000);
  const reset = Number(headers.get('x-ratelimit-reset')) * 1000;
  if (headers.get('x-ratelimit-remaining') === '0' && reset > 0)
    return after(reset - (Date.parse(headers.get('date') ?? '') || Date.now()));
  return status === 429 || (isRefusal && /rate limit/i.test(messageIn(response))) ? after(MINUTE) : null;
}

const errorSchema = z.object({
  message: z.string(),
  errors: z.catch(z.array(z.object({ message: z.optional(z.string()), field: z.optional(z.string()) })), []),
});

function messageIn({ body }: Response): string {
  const { data } = errorSchema.safeParse(jsonOf(body));
  const details = data?.errors.map(({ message, field }) => message ?? `${field} is invalid`) ?? [];
  return oneLine([data?.message ?? 'no reason given', ...details].join('; '), 300);
}

function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
