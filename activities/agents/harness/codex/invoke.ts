import { join } from 'node:path';
import type { Invocation, TurnRequest, TurnSite } from '../../../process/turn.ts';
import type { Environment } from '../../../store/environment.ts';
import { writeWhole } from '../../../store/files.ts';
import { goalOf } from '../goal.ts';
import { option } from '../program.ts';
import { driveGoal, type GoalRequest } from './goal-driver.ts';
import { codexEnvironment } from './login.ts';
import { withoutMcpServers } from './mcp.ts';

const SANDBOXES = { write: 'danger-full-access', read: 'read-only' };
const CHOOSES_SANDBOX = /^(?:-s|--sandbox|--approve-for-me|--dangerously-bypass-approvals-and-sandbox)(?:=|$)/;

export async function invoke(request: TurnRequest, site: TurnSite): Promise<Invocation> {
  const { entry, access, resume } = request;
  const env = await codexEnvironment(site.env, request.billing);
  if (request.asGoal) return invokeGoal(request, site.scratch, env);
  // Codex refuses two choices of sandbox, so the user's own for the actor replaces ours.
  const chosen = access === 'write' && entry.args.some((arg) => CHOOSES_SANDBOX.test(arg));
  const args = [
    ...['exec', '--json', '--skip-git-repo-check'],
    ...(chosen ? [] : ['-s', SANDBOXES[access]]),
    // A command that one of the user's rules allows would run outside the sandbox.
    ...(access === 'read' ? ['--ignore-rules', ...(await withoutMcpServers(entry.args, env, site.cwd))] : []),
    ...option('-m', entry.model),
    ...overrides(request),
    ...entry.args,
    ...option('resume', resume?.session),
    '-',
  ];
  return { file: 'codex', args, env, stdin: request.prompt };
}

/** Features are set as keys, since `--disable` fails on a release that does not know the feature. */
function overrides({ entry }: TurnRequest): string[] {
  const keys = [
    'approval_policy="never"',
    'features.sleep_tool=false',
    'features.unbounded_connection_retries=false',
    ...(entry.effort ? [`model_reasoning_effort=${JSON.stringify(entry.effort)}`] : []),
  ];
  return keys.flatMap((key) => ['-c', key]);
}

function invokeGoal(request: TurnRequest, scratch: string, env: Environment): Invocation {
  const { entry, access, resume } = request;
  const goal: GoalRequest = {
    args: [
      ...['app-server', '-c', 'features.goals=true'],
      // The app server takes a key only as a login, which must not replace the user's stored one.
      ...(env.CODEX_API_KEY ? ['-c', 'cli_auth_credentials_store="ephemeral"'] : []),
      ...overrides(request),
      ...entry.args,
    ],
    thread: { threadId: resume?.session, model: entry.model, sandbox: SANDBOXES[access], approvalPolicy: 'never' },
    objective: goalOf(request.prompt, scratch),
  };
  const driver = join(scratch, 'goal-driver.mjs');
  writeWhole(driver, `await (${driveGoal})(${JSON.stringify(goal)});\n`, { mode: 0o600 });
  return { file: process.execPath, args: [driver], env, stdin: '' };
}
