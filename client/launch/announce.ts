import type { ResolvedChains } from '../../activities/agents/resolve-chains.ts';
import { savedChannel } from '../../activities/alerts/start-watch.ts';
import { savedEnvironment } from '../../activities/store/environment.ts';
import { viewOf } from '../../activities/store/journal.ts';
import type { Launch, LaunchSettings } from '../../activities/store/launch.ts';
import { withheldVariables } from '../../activities/workspace/sandbox/variables.ts';
import { accountLabel, agentLabel, ROLES } from '../../core/chain.ts';
import { criticIsScribe } from '../../core/config/roles.ts';
import { CONFIG_FILE } from '../../core/config/schema.ts';
import { isThreeRoles, iterationWord } from '../../core/journal/facts/progress.ts';
import { lastEndedNumber } from '../../core/journal/select.ts';
import { formatBytes, formatSpan, oneLine, plural } from '../../core/text.ts';
import { onBattery } from '../../worker/host/power.ts';
import { say, styled, warn } from '../terminal/output.ts';
import { tasksLine } from './backlog.ts';

type Settings = LaunchSettings & Pick<Launch, 'flow' | 'flowAgents' | 'startedAt' | 'backlog'>;

/** Prints the launch summary. `otherStops` are a flow's own. */
export function announce(launch: Launch, resolved: ResolvedChains, otherStops: string[] = []): void {
  const view = viewOf(launch);
  const done = lastEndedNumber(view);
  say(
    styled('bold', `${done > 0 ? 'Continuing' : 'Started'} "${launch.run}"`),
    done > 0 && !launch.backlog ? ` from ${iterationWord(launch)} ${done + 1}` : '',
  );
  if (launch.branch) row('branch', launch.branch);
  if (launch.dir !== launch.origin) row('worktree', launch.dir);
  if (view.backlog) row('tasks', tasksLine(view.backlog, launch.config));
  describeSettings(launch, resolved, otherStops);
  for (const { at, kind, text } of view.notices) if (at >= view.launchedAt && kind !== 'already_met') warn(text);
  const alerts = savedChannel(launch);
  if (alerts.channel) say(alerts.text);
  if (!alerts.ok) warn(`${alerts.text} Then run "ouroboros watch".`);
  say(accessText(launch));
  if (launch.branch && launch.dir === launch.origin) say('The run uses this checkout until it stops.');
  if (onBattery())
    warn('This machine is on battery. Closing the lid suspends the run: plug the machine in, and leave the lid open.');
}

export function describeSettings(settings: Settings, { probes }: ResolvedChains, otherStops: string[] = []): void {
  const { chains, config } = settings;
  for (const role of isThreeRoles(settings) || settings.backlog ? ROLES : ROLES.slice(0, 1)) {
    const byCritic = role === 'scribe' && criticIsScribe(config);
    if (chains[role].length === 0) row(role, byCritic ? 'the critic, in the same turn' : 'rules, with no model');
    for (const name of new Set(chains[role].map(({ alias }) => alias))) {
      const chain = chains[role].filter(({ alias }) => alias === name);
      const labels = chain.map((entry) => `${agentLabel(entry)}${defaults(entry.model, entry.effort)}`);
      row(name ? 'agent' : role, labels.join(', then '));
    }
  }
  for (const { agent, payer } of probes) if (payer) row('paid by', `${accountLabel(agent)}: ${payer}`);
  if (config.limits.allow_overage) row('overage', 'allowed: the run goes on into paid extra usage');
  for (const { run } of config.checks) row('check', run);
  if (config.git.pull_request && settings.backlog) row('PR', 'one for each task, kept up to date, and never merged');
  else if (config.git.pull_request && isThreeRoles(settings))
    row('PR', `kept up to date, and never merged; "done" waits up to ${formatSpan(config.git.ci_wait)} for CI`);
  if (config.metric) row('metric', `${config.metric.run} (${config.metric.goal})`);
  if (config.memory_max !== null) row('memory', `at most ${formatBytes(config.memory_max)} for each turn or command`);
  if (config.sandbox.enabled)
    row('sandbox', `on; network: ${config.sandbox.network.join(', ') || "only the harnesses' own hosts"}`);
  row('stops', [...stops(settings), ...otherStops].join(', or ') || 'nothing will stop it but "ouroboros stop"');

  const unmetered = (what: 'usage' | 'cost'): string =>
    [...new Set(probes.filter(({ meters }) => !meters[what]).map(({ agent }) => accountLabel(agent)))].join(' and ');
  const reserved = probes.filter(({ agent, meters }) => !meters.usage && agent.harness in config.limits.reserve);
  if (config.stop.max_usage !== null && unmetered('usage'))
    warn(`max_usage cannot be enforced on ${unmetered('usage')}, which reports no usage windows.`);
  if (config.stop.max_cost_usd !== null && unmetered('cost'))
    warn(`max_cost_usd cannot be enforced on ${unmetered('cost')}, which reports no cost.`);
  for (const { agent } of reserved)
    warn(`limits.reserve cannot be enforced on ${accountLabel(agent)}, which reports no usage windows.`);
}

function accessText(launch: Launch): string {
  const { sandbox } = launch.config;
  if (!sandbox.enabled) {
    return `The actor has your full access to this machine and the network, and is never asked for permission. To confine it: --sandbox, or "sandbox: true" in ${CONFIG_FILE}.`;
  }
  const withheld = withheldVariables(savedEnvironment(launch.runId), sandbox.env);
  const names =
    withheld.length > 0
      ? ` These variables are withheld, unless a harness needs them or sandbox.env lists them: ${oneLine(withheld.join(', '), 300)}.`
      : '';
  return `Agents and checks run in the sandbox, without your credentials.${names}`;
}

function stops(settings: Settings): string[] {
  const { flow, flowAgents, backlog, startedAt, appliedAt = startedAt, deadline } = settings;
  const { stop } = settings.config;
  const iteration = backlog ? 'iteration' : iterationWord({ flow });
  const at = (time: number): string =>
    new Date(time).toLocaleString('en-GB', { weekday: 'short', hour: '2-digit', minute: '2-digit' });
  return [
    backlog && 'when no task is left',
    deadline &&
      `in ${formatSpan(deadline.at - appliedAt)} (${at(deadline.at)}) once the ${flowAgents ? 'call' : iteration} in flight has ended`,
    stop.max_iterations !== null && `after ${plural(stop.max_iterations, iteration)}`,
    stop.max_usage !== null && `at ${Number((stop.max_usage * 100).toFixed(1))}% of a daily or weekly usage window`,
    stop.max_cost_usd !== null && `at a cost of $${stop.max_cost_usd}`,
    stop.on_done_accepted !== null &&
      !backlog &&
      `after ${plural(stop.on_done_accepted, 'accepted "done" verdict')} in a row`,
    stop.max_stuck !== null && !backlog && `after ${plural(stop.max_stuck, '"stuck" verdict')} in a row`,
  ].filter((text) => typeof text === 'string');
}

function defaults(model: string | null, effort: string | null): string {
  const unset = [model === null && 'model', effort === null && 'effort'].filter(Boolean);
  return unset.length > 0 ? ` (default ${unset.join(' and ')})` : '';
}

export function row(label: string, text: string): void {
  say('  ', styled('dim', label.padEnd(9)), text);
}
