import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { alertContextOf } from '../../activities/alerts/alert-context.ts';
import { type Channel, chooseChannel } from '../../activities/alerts/channels.ts';
import { send } from '../../activities/alerts/post.ts';
import { shortened } from '../../activities/alerts/request.ts';
import { redacted, sendAlerts } from '../../activities/alerts/send-alerts.ts';
import { newWatch, savedChannel, startWatch } from '../../activities/alerts/start-watch.ts';
import { alertVariables } from '../../activities/alerts/variables.ts';
import { readConfig } from '../../activities/launch/user-files.ts';
import { keptVariables, readWatch, writeWatch } from '../../activities/store/alerts.ts';
import { ownEnvironment } from '../../activities/store/environment.ts';
import type { Launch } from '../../activities/store/launch.ts';
import { dueAlerts } from '../../core/alerts/due.ts';
import { type AlertContext, linked, type Message } from '../../core/alerts/message.ts';
import { GAP_MS } from '../../core/alerts/outbox.ts';
import type { Config } from '../../core/config/schema.ts';
import { UsageError } from '../../core/errors.ts';
import { formatSpan, plural } from '../../core/text.ts';
import { serviceOf } from '../../worker/host/run-service.ts';
import { withWatchLock } from '../../worker/watcher.ts';
import { findRun } from '../runs/find.ts';
import { say, styled, warn } from '../terminal/output.ts';

const TEST: Message = { kind: 'test', title: 'Ouroboros: a test', body: "Your runs' alerts will arrive here." };

export async function watch(
  name: string | undefined,
  options: { test?: boolean; once?: boolean; console?: boolean },
): Promise<void> {
  if (options.test) {
    const launch = name === undefined ? null : await launchOf(name);
    const root = launch?.origin ?? enclosingCheckout(process.cwd());
    const settings = (launch ?? readConfig(root)).config.report;
    return options.console ? print(linked(TEST, settings), settings) : sendTest(settings, root);
  }
  const launch = await launchOf(name);
  if (options.console) return printAlerts(launch, options.once === true);
  return options.once ? sendOnce(launch) : start(launch);
}

async function start(launch: Launch): Promise<void> {
  const { view, status } = readContext(launch);
  if (view.stopped) throw new UsageError(`The run "${launch.run}" has stopped. For its digest, add --once.`);
  const failure = readWatch(launch)?.failure;
  if (failure) warn(`The last message was not delivered: ${failure}`);
  const here = chooseChannel(launch.config.report, variablesFor(launch));
  if (here.channel) await withWatchLock(launch, () => startWatch(launch, ownEnvironment()));
  else if (!here.ok || !savedChannel(launch).channel) throw new UsageError(here.text);
  say(`Watching "${launch.run}". ${savedChannel(launch).text} You can close this terminal.`);
  if (status === 'interrupted') warn('The host is down, so nothing is sent until "ouroboros resume".');
}

async function sendTest(settings: Config['report'], root: string): Promise<void> {
  const channel = required(chooseChannel(settings, alertVariables(ownEnvironment(), root)));
  const { kind, text } = await send(channel, linked(TEST, settings), settings.max_chars);
  if (kind !== 'sent') throw new Error(`The test message was not delivered: ${text}`);
  say(`Sent a test message: ${text}.`);
}

async function sendOnce(launch: Launch): Promise<void> {
  const variables = (savedChannel(launch).channel && keptVariables(launch)) || variablesFor(launch);
  required(chooseChannel(launch.config.report, variables));
  await withWatchLock(launch, async () => {
    const before = readWatch(launch);
    // The address may have been fixed since it was refused.
    if (before?.gone) writeWatch(launch, { ...before, gone: null });
    for (let sent = 0; ; ) {
      const wait = (readWatch(launch)?.outbox.notBefore ?? 0) - Date.now();
      if (wait > 0 && wait <= GAP_MS) await sleep(wait + 10);
      const delivery = await sendAlerts({
        watched: launch,
        variables,
        context: readContext(launch),
        digest: sent === 0,
      });
      const state = readWatch(launch);
      if (delivery?.kind !== 'sent') {
        const next = wait > GAP_MS ? `; the next try is due in ${formatSpan(wait)}` : '';
        throw new Error(`A message was not delivered: ${state?.failure}${next}`);
      }
      sent++;
      if (state?.outbox.waiting.length === 0) return say(`Sent ${plural(sent, 'message')}: ${delivery.text}.`);
    }
  });
}

/** Uses its own cursor, so that a printed message is still sent. */
async function printAlerts(launch: Launch, once: boolean): Promise<void> {
  const variables = variablesFor(launch);
  let { cursor } = readWatch(launch) ?? newWatch(readContext(launch).view);
  for (let isFirst = true; ; isFirst = false) {
    const context = readContext(launch);
    const next = dueAlerts(cursor, context, isFirst);
    for (const message of next.messages) print(redacted(message, launch.runId, variables), context.settings);
    cursor = next.cursor;
    if (once || cursor.ended) return;
    await sleep(1000);
  }
}

function print(message: Message, settings: Config['report']): void {
  const { title, body } = shortened(message, settings.max_chars);
  say(styled('bold', title), `\n${body}\n${message.link ? `${message.link}\n` : ''}`);
}

async function launchOf(name: string | undefined): Promise<Launch> {
  const { launch } = await findRun(name);
  if (!launch) throw new UsageError("A run's alerts are sent by its own machine. Run this there.");
  return launch;
}

function readContext(launch: Launch): AlertContext {
  const context = alertContextOf(launch, { ...serviceOf(launch), awakeMs: Infinity });
  if (!context) throw new Error(`The journal of run "${launch.run}" is missing.`);
  return context;
}

function variablesFor({ origin }: Launch): Record<string, string> {
  return alertVariables(ownEnvironment(), origin);
}

function required({ channel, text }: ReturnType<typeof chooseChannel>): Channel {
  if (!channel) throw new UsageError(text);
  return channel;
}

/** A test needs no run, and no repository either. */
function enclosingCheckout(start: string): string {
  for (let folder = start; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder;
  }
  return start;
}
