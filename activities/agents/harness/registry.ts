import { accountWithLogin } from '../../../core/chain.ts';
import type { Agent, ChainEntry } from '../../../core/chain-schema.ts';
import { UsageError } from '../../../core/errors.ts';
import type { Adapter } from './adapter.ts';
import { claude } from './claude/adapter.ts';
import { codex } from './codex/adapter.ts';
import { command } from './command.ts';
import { pi } from './pi/adapter.ts';

const CLIS = [claude, codex, pi];
const ADAPTERS = [...CLIS, command];

export const HARNESS_NAMES: readonly string[] = ADAPTERS.map(({ name }) => name);

/** The harnesses that are looked for when the user names none, in order of preference. */
export const DETECTED_HARNESSES: readonly string[] = CLIS.map(({ name }) => name);

export function adapterFor(name: string): Adapter {
  const adapter = ADAPTERS.find((each) => each.name === name);
  if (!adapter) throw new UsageError(`Unknown harness "${name}". Choose one of: ${HARNESS_NAMES.join(', ')}.`);
  return adapter;
}

/** Reads `harness[/model][:effort]`. A model may hold `/` and `:`, so only a known level counts as an effort. */
export function parseAgent(text: string): ChainEntry {
  const [, harness = '', rest = ''] = /^([^/:]*)(.*)$/s.exec(text.trim()) ?? [];
  const { efforts } = adapterFor(harness);
  const effort = efforts.find((level) => rest.endsWith(`:${level}`)) ?? null;
  const middle = effort ? rest.slice(0, -effort.length - 1) : rest;
  if (middle.startsWith(':')) {
    throw new UsageError(`Unknown effort "${rest.slice(1)}" for ${harness}. Choose one of: ${efforts.join(', ')}.`);
  }
  if (middle === '/' || middle.endsWith(':')) {
    throw new UsageError(`Expected harness[/model][:effort], found "${text}". Fill in or leave out the empty part.`);
  }
  return { harness, model: middle.slice(1) || null, effort, args: [], command: null, env: {} };
}

export function agentOf(entry: ChainEntry): Agent {
  const { harness, model, effort, alias } = entry;
  const account = accountWithLogin(adapterFor(harness).account(entry), entry.login);
  return { harness, model, effort, account, ...(alias && { alias }) };
}
