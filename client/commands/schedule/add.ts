import { chooseChannel } from '../../../activities/alerts/channels.ts';
import type { RunFlags } from '../../../activities/launch/flags.ts';
import type { LaunchPlan } from '../../../activities/launch/prepare.ts';
import { planSchedule, withStopFor } from '../../../activities/launch/scheduled/plan-schedule.ts';
import { ownEnvironment } from '../../../activities/store/environment.ts';
import {
  amendScheduleState,
  type Schedule,
  scheduleFolder,
  scheduleIds,
  withScheduleLock,
  writeSchedule,
} from '../../../activities/store/schedule.ts';
import { deadlineOf } from '../../../core/run/deadline.ts';
import { formatDue, nextTime } from '../../../core/schedule/times.ts';
import { splitWhenAndGoal } from '../../../core/schedule/when.ts';
import { commandLine } from '../../../core/shell.ts';
import { formatSpan, plural } from '../../../core/text.ts';
import { ensureHost } from '../../../worker/host/ensure.ts';
import { putTemporalSchedule } from '../../../worker/schedules/temporal-schedule.ts';
import { serviceState } from '../../../worker/service/state.ts';
import { describeSettings, row } from '../../launch/announce.ts';
import { say, styled, warn } from '../../terminal/output.ts';
import { withClient } from './client.ts';

export async function addSchedule(words: string[], flags: RunFlags): Promise<void> {
  const { when, goal } = splitWhenAndGoal(words, Intl.DateTimeFormat().resolvedOptions().timeZone ?? '');
  const { schedule, plan } = await planSchedule({ when, cwd: process.cwd(), goal, flags, env: ownEnvironment() });
  const next = nextTime(when, Date.now());
  const config = withStopFor(plan.config, when, next);
  for (const note of plan.notes) warn(note);

  const isNew = !scheduleIds().includes(schedule.id);
  const cluster = await ensureHost(warn);
  await withScheduleLock(schedule.id, async () => {
    // Temporal first, so that a refusal leaves the schedule as it was.
    await withClient(cluster, (client) => putTemporalSchedule(client, schedule));
    amendScheduleState(schedule.id, { next });
    writeSchedule(schedule);
  });

  say(styled('bold', `${isNew ? 'Scheduled' : 'Rescheduled'} "${schedule.run}"`), ` for ${when.text}, ${when.zone}`);
  describeLaunch(schedule, { ...plan, config }, next);
  describeStored(schedule);
  describeReboot();
}

function describeLaunch({ when, base, alertVariables }: Schedule, plan: LaunchPlan, next: number): void {
  const { config, resolved } = plan;
  row('next', `${formatDue(when, next)}, in ${formatSpan(next - Date.now())}`);
  row('branch', `${plan.branch}, in a worktree, following ${base}`);
  const deadline = deadlineOf(config.stop, next, next);
  const backlog = plan.list && { source: plan.list.source, steeringSince: next };
  describeSettings({ ...plan, chains: resolved.chains, deadline, startedAt: Date.now(), backlog }, resolved);
  if (!config.sandbox.enabled) say('The actor will have your full access to this machine. To confine it: --sandbox.');
  const alerts = chooseChannel(config.report, alertVariables);
  if (alerts.ok) say(alerts.text);
  else warn(`${alerts.text} Then add the schedule again.`);
}

function describeStored({ id, run, env, digests }: Schedule): void {
  const remove = commandLine('ouroboros', 'schedule', 'remove', run);
  const files = Object.keys(digests).filter((file) => digests[file] !== null);
  say(
    `This shell's environment (${plural(Object.keys(env).length, 'variable')}, with any keys) is stored in ${scheduleFolder(id)}, which only you can read, until "${remove}".`,
  );
  if (files.length > 0) say(`It has its own copy of ${files.join(' and ')}. After an edit, run this command again.`);
}

function describeReboot(): void {
  const { manager, installed, lingering } = serviceState();
  say('The background host keeps running for it, but cannot wake a sleeping machine.');
  if (!manager) warn('After a reboot nothing starts until "ouroboros up". Have cron or your init run that.');
  else if (!installed)
    warn('After a reboot nothing starts until "ouroboros up". To fix that: ouroboros service install');
  else if (lingering === false)
    warn('The service runs only while you are logged in. To fix that: loginctl enable-linger');
}
