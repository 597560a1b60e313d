import { shownPath } from '../../activities/process/flow/run-flow.ts';
import { ownEnvironment } from '../../activities/store/environment.ts';
import { halt } from '../../activities/store/halt.ts';
import { viewOf } from '../../activities/store/journal.ts';
import { type Launch, readLaunch } from '../../activities/store/launch.ts';
import { budgetOf } from '../../core/flows/settings.ts';
import { formatCount, oneLine } from '../../core/text.ts';
import { startRun } from '../../worker/start-run.ts';
import { attach } from '../exec/attach.ts';
import { listenForStop } from '../exec/keys.ts';
import { type ExecFlags, type LoopRequest, planLoop, readLoopRequest } from '../exec/plan.ts';
import { announce } from '../launch/announce.ts';
import { say, warn } from '../terminal/output.ts';

export async function exec(words: string[], flags: ExecFlags): Promise<void> {
  const request = await readLoopRequest(words, flags);
  // From here on, so that an early Ctrl-C stops the loop and does not leave it half launched.
  const keys = flags.detach ? null : listenForStop(() => haltLoop(request));
  try {
    const launch = (await attach(request)) ?? (await start(request));
    if (!keys) return say('You can close this terminal. Check on it with "ouroboros status", "top" or "logs -f".');
    // It loads Temporal's client, which bad input should not wait for.
    await (await import('../exec/foreground.ts')).holdForeground(launch, keys);
  } finally {
    keys?.release();
  }
}

async function start(request: LoopRequest): Promise<Launch> {
  const plan = await planLoop(request, ownEnvironment());
  for (const note of plan.notes) warn(note);
  const launch = await startRun(plan, warn);
  const budget = budgetOf(request.flowSettings);
  const { outputTokens } = viewOf(launch);
  const spent = outputTokens > 0 ? ` (${formatCount(outputTokens)} spent so far)` : '';
  announce(launch, plan.resolved, budget === null ? [] : [`at ${formatCount(budget)} output tokens${spent}`]);
  const { flowSettings, flowCopy, summary, dir } = request;
  const settings = Object.entries({ ...flowCopy?.settings, ...flowSettings.written });
  say(
    `Settings, which the loop remembers: ${settings.map(([key, value]) => `${key} ${oneLine(`${value}`, 100)}`).join(', ')}.`,
  );
  if (flowCopy) {
    const about = summary ? ` (${oneLine(summary, 200)})` : '';
    say(
      `It runs a copy of ${shownPath(flowCopy.source.entry, dir)}${about}. After you edit the file, run the same command again.`,
    );
  }
  return launch;
}

/** There may have been no time to signal the loop. This alone keeps it from starting another round. */
function haltLoop({ runId }: LoopRequest): void {
  const launch = readLaunch(runId);
  if (launch) halt(launch);
}
