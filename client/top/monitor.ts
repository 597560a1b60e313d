import { readLaunch } from '../../activities/store/launch.ts';
import { messageOf } from '../../core/errors.ts';
import { workInFlight } from '../../core/journal/facts/progress.ts';
import type { RunView } from '../../core/journal/view.ts';
import { type FoundRun, findRun, localRun } from '../runs/find.ts';
import { liveTools } from '../status/live.ts';
import { handleKey, INITIAL_PANEL, type Panel, type Request } from './keys.ts';
import { drawScreen } from './screen.tsx';
import { type Keypress, takeTerminal } from './terminal.ts';

const TICK_MS = 1000;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Shows the run on the whole screen until the user quits. */
export async function monitor(first: FoundRun): Promise<void> {
  let run = first;
  const role = process.env.OUROBOROS_ROLE;
  let current = await run.read();
  let panel = INITIAL_PANEL;
  /** The id of a task's run, or of its backlog, that a key has asked for. */
  let opening: string | undefined;
  let quitting = false;
  let wake = (): void => {};
  const show = (change: Partial<Panel>): void => {
    panel = { ...panel, ...change };
    wake();
  };
  const quit = (): void => {
    quitting = true;
    wake();
  };
  const onKey = (key: Keypress): void => {
    const pressed = handleKey(panel, key, current, role);
    opening ??= pressed.open;
    show(pressed.panel);
    if (pressed.request) void send(run, current.view, pressed.request, show).then(terminal.invalidate);
    if (pressed.quit) quit();
  };
  const refresh = async (): Promise<void> => {
    const wanted = opening;
    opening = undefined;
    const next = wanted === undefined ? run : await findRunById(wanted);
    const read = await next.read();
    if (next !== run) panel = { ...INITIAL_PANEL, selected: current.view.task?.id ?? null };
    // Together, so that a key never goes to another run than the one on the screen.
    [run, current] = [next, read];
  };

  const terminal = takeTerminal(onKey, () => wake());
  for (const signal of SIGNALS) process.once(signal, quit);
  try {
    while (!quitting) {
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const timer = setTimeout(wake, TICK_MS - (Date.now() % TICK_MS));
      // Another machine's run is read over the network, which may fail for a while.
      await refresh().catch((error) => {
        panel = { ...panel, note: { text: messageOf(error), failed: true } };
      });
      const size = { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
      const tools = liveTools(run, current.view);
      terminal.paint(drawScreen({ ...current, ...size, now: Date.now(), tools, panel, role }));
      await woken;
      clearTimeout(timer);
    }
  } finally {
    for (const signal of SIGNALS) process.off(signal, quit);
    terminal.release();
  }
}

async function findRunById(runId: string): Promise<FoundRun> {
  // The id may come from another machine's snapshot, and so must not be taken for a path.
  const launch = /^[a-z0-9-]+$/.test(runId) && readLaunch(runId);
  return launch ? localRun(launch) : findRun(runId);
}

async function send(
  run: FoundRun,
  view: RunView,
  request: Request,
  show: (change: Partial<Panel>) => void,
): Promise<void> {
  show({ note: { text: 'Sending…', failed: false } });
  try {
    // The run may have been launched again since the monitor was opened.
    const launch = run.launch && readLaunch(run.launch.runId);
    await (await import('../runs/control.ts')).sendControl({ ...run, launch }, request);
    show({
      note: { text: confirmations(view)[request.kind], failed: false },
      ...(request.kind === 'steer' && { draft: '' }),
    });
  } catch (error) {
    show({ note: { text: `Not sent: ${messageOf(error)}`, failed: true } });
  }
}

function confirmations(view: RunView): Record<Request['kind'], string> {
  return {
    pause: `The run will pause after ${workInFlight(view)}.`,
    resume: 'The run goes on.',
    refresh: 'The blocks are cleared.',
    steer: 'Sent. The next actor and critic will read it.',
    stop: `The run will stop after ${workInFlight(view)}.`,
    stop_now: 'The run is stopping now.',
  };
}
