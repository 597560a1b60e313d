import { sandboxProblem, UNTRIED } from '../../activities/launch/check-sandbox.ts';
import type { Examination } from '../../activities/launch/examine.ts';
import { type Finding, messagesAt } from '../../activities/launch/findings.ts';
import type { RunFlags } from '../../activities/launch/flags.ts';
import { sealConfig } from '../../activities/store/entry-environment.ts';
import { type Environment, ownEnvironment } from '../../activities/store/environment.ts';
import { ROLES } from '../../core/chain.ts';
import { isMap } from '../../core/is-map.ts';
import { plural } from '../../core/text.ts';
import { describeMachine } from '../doctor/machine.ts';
import { inOrder, printFindings } from '../doctor/text.ts';
import { examineWithServer } from '../launch/check-server.ts';
import { say, sayJson } from '../terminal/output.ts';

export async function doctor(goal: string | undefined, flags: RunFlags & { json?: boolean }): Promise<void> {
  const env = ownEnvironment();
  const examination = await examineWithServer(process.cwd(), goal, flags, env);
  const more = await Promise.all([describeMachine(examination, env), unusedSandbox(examination, env)]);
  const findings = inOrder([...examination.findings, ...more.flat()]);
  const faults = messagesAt('fault', findings).length;
  if (faults > 0) process.exitCode = 1;
  if (flags.json) return sayJson(doctorJson(examination, findings));
  printFindings(findings);
  say(faults > 0 ? `\n${plural(faults, 'fault')} to fix before a run.` : '\nReady to run.');
}

/** A launch tries the sandbox only when it is on. */
async function unusedSandbox({ findings }: Examination, env: Environment): Promise<Finding[]> {
  if (findings.some(({ check }) => check === 'sandbox')) return [];
  const problem = await sandboxProblem(env);
  const advice = problem
    ? `${problem === UNTRIED ? '' : 'It cannot run here yet. '}${problem}`
    : 'It works here: turn it on with "sandbox: true" in the config.';
  return [{ check: 'sandbox', level: 'ok', message: `It is off, so agents have your full access. ${advice}` }];
}

const DURATION_KEY =
  /^(after|backoff|ci_(wait|poll)|(max_)?cooldown|every|grace|idle_interval|retention|silent_after|(idle_)?timeout)$/;

/** `doctor --json`. Durations are seconds, as a bare number is in the config, so `config` is itself a valid config. */
function doctorJson({ config, charter, resolved }: Examination, findings: Finding[]): object {
  const agents = (role: (typeof ROLES)[number]): object[] =>
    (resolved?.chains[role] ?? []).map(({ harness, model, effort, login }) => ({
      harness,
      model,
      effort,
      ...(login && { login: login.name }),
    }));
  return {
    ok: !findings.some(({ level }) => level === 'fault'),
    findings,
    config: inSeconds(config && sealConfig(config)),
    criteria: inSeconds(charter?.criteria ?? null),
    roles: resolved && Object.fromEntries(ROLES.map((role) => [role, agents(role)])),
  };
}

function inSeconds(value: unknown, key = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => inSeconds(item, key));
  if (typeof value === 'number') return DURATION_KEY.test(key) ? value / 1000 : value;
  if (!isMap(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, inSeconds(inner, name)]));
}
