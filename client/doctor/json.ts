import type { Examination } from '../../activities/launch/examine.ts';
import type { Finding } from '../../activities/launch/findings.ts';
import { ROLES } from '../../core/chain.ts';

const DURATION_KEY = /^(after|backoff|(max_)?cooldown|every|grace|idle_interval|silent_after|(idle_)?timeout)$/;

/** `doctor --json`. Durations are seconds, as a bare number is in the config, so `config` is itself a valid config. */
export function doctorJson({ config, charter, resolved }: Examination, findings: Finding[]): object {
  const agents = (role: (typeof ROLES)[number]): object[] =>
    (resolved?.chains[role] ?? []).map(({ harness, model, effort }) => ({ harness, model, effort }));
  return {
    ok: !findings.some(({ level }) => level === 'fault'),
    findings,
    config: inSeconds(config),
    criteria: inSeconds(charter?.criteria ?? null),
    roles: resolved && Object.fromEntries(ROLES.map((role) => [role, agents(role)])),
  };
}

function inSeconds(value: unknown, key = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => inSeconds(item, key));
  if (typeof value === 'number') return DURATION_KEY.test(key) ? value / 1000 : value;
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, inSeconds(inner, name)]));
}
