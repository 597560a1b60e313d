import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { git, writeFiles } from '../support/scratch.ts';
import { openLab } from './support/lab.ts';
import { hasNamespaces, refuseUserNamespaces, withManagedFiles } from './support/machine.ts';
import { doctorIn, play, roleOf, runIn } from './support/run.ts';
import { answer, inOrder, shell } from './support/steps.ts';
import { takeTurn } from './support/turn.ts';

const json = JSON.stringify;
const roles = (cli) => ['--actor', cli, '--critic', cli, '--scribe', 'rules', '--max-iterations', '1'];
const claudePolicy = (settings) => ({ 'claude-code/managed-settings.json': json(settings) });

async function managedLab(files) {
  const lab = await openLab();
  return Object.assign(lab, { prefix: withManagedFiles(lab, files) });
}

/** The actor runs these commands and reports. The critic tries to write, and judges. */
function actorRuns(...commands) {
  return (request) => {
    const command = roleOf(request) === 'actor' && commands[request.toolResults.length];
    return command ? shell(command) : play(request);
  };
}

describe.runIf(hasNamespaces)('on a managed machine', () => {
  test("Claude Code obeys the administrator's ask and deny rules and MCP config, and a Stop hook loses no answer", async () => {
    const stop = `grep -q '"stop_hook_active":true' || { echo Say goodbye >&2; exit 2; }`;
    const lab = await managedLab({
      ...claudePolicy({
        permissions: { deny: ['Bash(mkdir *)'] },
        hooks: { Stop: [{ hooks: [{ type: 'command', command: stop }] }] },
      }),
      'claude-code/managed-settings.d/10-ask.json': json({ permissions: { ask: ['Bash(touch *)'] } }),
      'claude-code/managed-mcp.json': json({ mcpServers: {} }),
    });
    const work = actorRuns('touch asked.txt', 'mkdir denied', 'node -p 1 > work.txt');
    lab.model.script = (request) => (json(request.body).includes('Say goodbye') ? answer('Goodbye.') : work(request));

    const { warned, view } = await runIn(lab, ...roles('claude'));

    expect(warned).toMatch(/ask rules deny: Bash\(touch \*\)/);
    expect(warned).toMatch(/for every role: Stop/);
    expect(git(lab.repository, 'ls-files', '*.txt')).toBe('work.txt');
    expect(existsSync(join(lab.repository, 'denied'))).toBe(false);
    expect(view.notices.map(({ text }) => text.split(': ')[1])).toEqual(['Bash touch asked.txt', 'Bash mkdir denied']);
    expect(lab.model.requests.find((request) => roleOf(request) === 'critic').prompt).toContain('Say hello');
    expect(view.iterations[0].critic.reason).toBe('Judged on claude.');
  });

  test('Claude Code works with managed hooks only, and the limits are named', async () => {
    const lab = await managedLab(claudePolicy({ allowManagedHooksOnly: true }));
    lab.model.script = actorRuns('node -p 1 > work.txt');

    const { warned, report } = await runIn(lab, ...roles('claude'));

    expect(warned).toMatch(/an MCP tool needs an allow rule[\s\S]*cannot run a goal/);
    expect(report.iterations).toMatchObject([{ outcome: 'kept' }]);
    expect(git(lab.repository, 'ls-files', '*.txt')).toBe('work.txt');
  });

  test.each([
    [{ requiredMinimumVersion: '99.0.0' }, 'faults', /minimum version required by your organization/],
    [{ permissions: { ask: ['Bash', 'Edit'] } }, 'faults', /neither Edit nor Bash/],
    [{ allowManagedPermissionRulesOnly: true, permissions: { allow: ['Bash(npm *)'] } }, 'notes', /rules: Bash\(npm/],
  ])("doctor explains Claude Code's policy %j", async (policy, level, message) => {
    const lab = await managedLab(claudePolicy(policy));

    expect((await doctorIn(lab, ...roles('claude')))[level]).toMatch(message);
    expect(lab.model.requests).toEqual([]);
  });

  test('where Codex may not have full access, doctor gives a remedy that works', async () => {
    const rule =
      '[[rules.prefix_rules]]\npattern = [{ token = "touch" }]\ndecision = "forbidden"\njustification = "No."';
    const lab = await managedLab({
      'codex/requirements.toml': `allowed_sandbox_modes = ["read-only", "workspace-write"]\n${rule}\n`,
    });

    expect((await doctorIn(lab, ...roles('codex'))).faults).toMatch(/requirements.*args: \[-s, workspace-write\]/s);
    expect(lab.model.requests).toEqual([]);

    const config = { roles: { actor: { harness: 'codex', args: ['-s', 'workspace-write'] } } };
    writeFiles(lab.repository, { '.ouroboros/config.yml': json(config) });
    lab.model.script = actorRuns('touch forbidden.txt', 'echo 1 > work.txt');
    const { view } = await runIn(lab, ...roles('codex').slice(2));

    expect(git(lab.repository, 'ls-files', '*.txt')).toBe('work.txt');
    expect(view.notices).toMatchObject([{ kind: 'denied', text: expect.stringContaining('touch forbidden.txt') }]);
    expect(view.iterations[0].critic.reason).toBe('Judged on codex.');
  });

  test("where Codex's sandbox cannot start, it is no critic, and a turn that meets that reports it", async () => {
    const lab = await openLab();
    refuseUserNamespaces(lab);

    expect((await doctorIn(lab, ...roles('codex'))).faults).toMatch(/critic.*sandbox cannot start.*user namespaces/s);
    const detected = await doctorIn(lab, '--actor', 'codex');
    expect(detected).toEqual({ faults: '', notes: expect.stringMatching(/sandbox cannot start.*on with claude/) });
    expect(lab.model.requests).toEqual([]);

    lab.model.script = inOrder(shell('git log'), answer('Done.'));
    expect((await takeTurn(lab, 'codex', { access: 'read' })).denied).toEqual([expect.stringContaining('bwrap')]);
  });
});
