import { cpSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Invocation, TurnRequest, TurnSite } from '../../../process/turn.ts';
import type { Environment } from '../../../store/environment.ts';
import { writeWhole } from '../../../store/files.ts';
import { readSettings, without } from '../environment.ts';
import { goalOf } from '../goal.ts';
import { option, takeFlag } from '../program.ts';
import { type SavedSettings, savedSettings } from '../saved-settings.ts';
import { codexHome, effectiveConfig, overriding } from './config.ts';
import { driveGoal, type GoalRequest } from './goal-driver.ts';
import { codexEnvironment } from './login.ts';
import { withoutMcpServers } from './mcp.ts';
import { findRollout } from './rollout.ts';
import { insideSandbox, type Sandbox, sandboxFor } from './sandbox.ts';
import { INSTRUCTIONS_FILE, saveSettings, turnHome } from './save-settings.ts';

/** What a read-only turn adds to, or changes in, the actor's invocation. */
interface Isolation {
  env: Environment;
  args: string[];
  preface: string;
}

export async function invoke(request: TurnRequest, site: TurnSite): Promise<Invocation> {
  const { entry, access, resume } = request;
  const saved = await savedSettings('codex', site, saveSettings);
  const inherited = codexEnvironment(site.env, request.billing, saved.withheld);
  // The actor's deny rules are those of the launch too.
  const config = effectiveConfig(turnHome({ ...request, access: 'read' }, site), entry.args, saved.values);
  const sandbox = site.sandboxHome ? insideSandbox(site.sandboxHome) : sandboxFor(request, config);
  if (request.asGoal) return invokeGoal(request, sandbox, site.scratch, inherited);
  const { env, args, preface } =
    access === 'read'
      ? await isolate(request, { ...site, env: inherited }, saved)
      : { env: inherited, args: [], preface: '' };
  return {
    file: 'codex',
    args: [...execArgs(entry, sandbox, args), ...option('resume', resume?.session), '-'],
    env,
    stdin: `${preface}${request.prompt}`,
  };
}

export function execArgs(entry: TurnRequest['entry'], sandbox: Sandbox, more: string[] = []): string[] {
  return [
    ...['exec', '--json', '--skip-git-repo-check', ...more],
    ...[...option('-s', sandbox.mode), ...sandbox.args],
    ...option('-m', entry.model),
    ...overrides(entry),
    ...entry.args,
  ];
}

/** Keeps from a read-only turn whatever the actor can have written: config, hooks, instructions, skills and memories. */
async function isolate(request: TurnRequest, site: TurnSite, saved: SavedSettings): Promise<Isolation> {
  const [real, home] = [codexHome(site.env), turnHome(request, site)];
  const env = home === real ? site.env : { ...without(site.env, /^CODEX_SQLITE_HOME$/), CODEX_HOME: home };
  const { permissions: _, default_permissions: __, ...projectValues } = saved.values;
  const args = [
    ...overriding({
      ...projectValues,
      projects: { [site.cwd]: { trust_level: 'untrusted' } },
      project_doc_max_bytes: 0,
      notify: [],
      'skills.include_instructions': false,
      'features.memories': false,
    }),
    ...(await withoutMcpServers(request.entry.args, env, site.cwd)),
  ];
  if (home === real) {
    const preface = readSettings(saved.folder, INSTRUCTIONS_FILE);
    // A command that one of the user's rules allows would run outside the sandbox.
    return { env, args: [...args, '--ignore-rules', '-c', 'features.hooks=false'], preface: preface && `${preface}\n` };
  }
  // A session that began before the run had a copy is in the user's own home.
  const rollout = request.resume && findRollout(real, request.resume.session);
  if (rollout) cpSync(rollout, join(home, relative(real, rollout)), { force: false });
  return { env, args, preface: '' };
}

/** Features are set as keys, since `--disable` fails on a release that does not know the feature. */
function overrides({ effort }: TurnRequest['entry']): string[] {
  return overriding({
    approval_policy: 'never',
    'features.sleep_tool': false,
    'features.unbounded_connection_retries': false,
    ...(effort && { model_reasoning_effort: effort }),
  });
}

function invokeGoal(request: TurnRequest, sandbox: Sandbox, scratch: string, env: Environment): Invocation {
  const { entry, resume } = request;
  // The app server has no flag for the sandbox.
  const { values, rest } = takeFlag(entry.args, '--sandbox', '-s');
  const mode = values.at(-1) ?? sandbox.mode;
  const goal: GoalRequest = {
    args: [
      ...['app-server', '-c', 'features.goals=true'],
      // The app server takes a key only as a login, which must not replace the user's stored one.
      ...(env.CODEX_API_KEY ? ['-c', 'cli_auth_credentials_store="ephemeral"'] : []),
      ...sandbox.args,
      ...overrides(entry),
      ...rest,
    ],
    thread: { threadId: resume?.session, model: entry.model, sandbox: mode, approvalPolicy: 'never' },
    objective: goalOf(request.prompt, scratch),
  };
  const driver = join(scratch, 'goal-driver.mjs');
  writeWhole(driver, `await (${driveGoal})(${JSON.stringify(goal)});\n`, { mode: 0o600 });
  return { file: process.execPath, args: [driver], env, stdin: '' };
}
