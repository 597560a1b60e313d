import { failedStart, type Inspect, listed } from '../inspection.ts';
import { ask, option } from '../program.ts';
import { fields } from '../stream/fields.ts';
import { HEADLESS, readOnlyFlags } from './invoke.ts';
import { entryOverrides, probeEnvironment } from './login.ts';
import { bindingSettings, deniedAskRules } from './save-settings.ts';
import { managedPolicy, type Policy, rulesIn, type SettingsFile, userSettings, variablesIn } from './settings.ts';

export const inspect: Inspect = async ({ entry, access, billing }, project) => {
  const policy = managedPolicy(project.env);
  const files = userSettings(project);
  const notes = access === 'write' ? [...actorNotes(files, policy), ...hookNotes(files, policy)] : [];
  const blocked = [...rulesIn([...files, ...policy.files], 'deny'), ...rulesIn(policy.files, 'ask')];
  if (access === 'write' && blocked.includes('Bash') && blocked.includes('Edit')) {
    const remedy = 'Have one of the rules lifted, or give the role to another harness.';
    return { problem: `Claude Code's permission rules let the actor use neither Edit nor Bash. ${remedy}`, notes };
  }
  // With no policy and no extra arguments, the login check has already shown that Claude Code starts.
  if (!policy.exists && entry.args.length === 0) return { problem: null, notes };

  // With streamed input and none given, it checks its flags and policy, and exits. It loads none of the user's hooks.
  const { env: _, ...settings } = bindingSettings(files);
  const args = [
    ...[...HEADLESS, '--input-format', 'stream-json', '--no-session-persistence', ...readOnlyFlags(policy)],
    ...['--settings', JSON.stringify(settings), ...option('--model', entry.model), ...entry.args],
  ];
  const env = await probeEnvironment(project.env, billing, {
    ...variablesIn(files),
    ...entryOverrides(entry, project.env),
  });
  const reply = await ask('claude', args, env, project.cwd);
  return { problem: reply.ok ? null : failedStart('Claude Code', reply), notes };
};

function actorNotes(files: SettingsFile[], policy: Policy): string[] {
  const asked = [...deniedAskRules(files), ...rulesIn(policy.files, 'ask')];
  const notes = asked.length > 0 ? [`Nobody is there to ask, so Claude Code's ask rules deny: ${listed(asked)}.`] : [];
  if (isSet(policy.files, 'allowManagedPermissionRulesOnly')) {
    const allowed = listed(rulesIn(policy.files, 'allow')) || 'none';
    notes.push(
      `Only the administrator's permission rules apply to Claude Code. The actor can edit files, but most commands need one of their allow rules: ${allowed}.`,
    );
  } else if (policy.limitsApprovals || hooksAreOff(files, policy)) {
    notes.push(
      "Claude Code's settings do not let the actor's permission requests be approved. It can edit files, run commands and use the web, but an MCP tool needs an allow rule, and edits in .claude are denied.",
    );
  }
  if (hooksAreOff(files, policy)) notes.push("Claude Code's hooks are restricted, so it cannot run a goal.");
  return notes;
}

function hookNotes(files: SettingsFile[], policy: Policy): string[] {
  const note = (roles: string, { path, settings }: SettingsFile): string[] => {
    const events = Object.keys(fields(settings.hooks));
    return events.length > 0 ? [`Claude Code runs the hooks in ${path} for ${roles}: ${listed(events)}.`] : [];
  };
  return [
    ...(hooksAreOff(files, policy) ? [] : files).flatMap((file) => note('the actor', file)),
    ...policy.files.flatMap((file) => note('every role', file)),
  ];
}

function hooksAreOff(files: SettingsFile[], policy: Policy): boolean {
  return isSet(policy.files, 'allowManagedHooksOnly') || isSet([...files, ...policy.files], 'disableAllHooks');
}

function isSet(files: SettingsFile[], key: string): boolean {
  return files.findLast(({ settings }) => key in settings)?.settings[key] === true;
}
