import type { TaskView } from '../../core/backlog/state.ts';
import { isThreeRoles } from '../../core/journal/facts/progress.ts';
import { tasksByUrgency } from '../../core/journal/facts/tasks.ts';
import { MAX_STEERING } from '../../core/run/control.ts';
import { printable } from '../../core/text.ts';
import type { RunNow } from '../runs/find.ts';
import type { Keypress } from './terminal.ts';

export type Request = { kind: 'stop' | 'stop_now' | 'pause' | 'resume' | 'refresh' } | { kind: 'steer'; text: string };

/** The screen's input state. */
export interface Panel {
  mode: 'watching' | 'steering' | 'confirming';
  /** Steering that is being typed. It is kept until it has been sent. */
  draft: string;
  /** How many of the latest iterations are scrolled off screen. */
  scroll: number;
  /** The id of the backlog's task that is selected. With none, the first is. */
  selected: string | null;
  /** The last key's result. */
  note: { text: string; failed: boolean } | null;
}

export interface Pressed {
  panel: Panel;
  request?: Request;
  quit?: boolean;
  /** The id of the run to show from now on. */
  open?: string;
}

export const INITIAL_PANEL: Panel = { mode: 'watching', draft: '', scroll: 0, selected: null, note: null };

const SCROLLS: Record<string, number> = { down: 1, j: 1, up: -1, k: -1, pagedown: 10, pageup: -10, home: -Infinity };

/** Handles a key. `role` is set when an agent runs `top`. */
export function handleKey(before: Panel, key: Keypress, current: RunNow, role: string | undefined): Pressed {
  const panel = { ...before, note: null };
  if (key.ctrl && key.name === 'c') return { panel, quit: true };
  if (panel.mode === 'steering') return type(panel, key);
  // Text that is pasted by mistake must not be taken for commands.
  if (key.pasted) return { panel: before };
  if (panel.mode === 'confirming') {
    const kind = key.text === 'y' ? 'stop' : key.text === '!' ? 'stop_now' : null;
    return { panel: { ...panel, mode: 'watching' }, request: kind ? { kind } : undefined };
  }
  if (key.text === 'q') return { panel, quit: true };
  const { backlog, task } = current.view;
  if (task && ['escape', 'left', 'backspace'].includes(key.name)) return { panel, open: task.runId };
  const chosen = backlog && chooseTask(panel, key, current);
  if (chosen) return chosen;
  const by = SCROLLS[key.name];
  if (by) {
    const scroll = Math.max(0, Math.min(panel.scroll + by, current.view.iterations.length - 2));
    return { panel: { ...panel, scroll } };
  }
  if (!/^[psxr]$/.test(key.text)) return { panel };

  const refused = whyDisabled(current, role, key.text);
  if (refused) return { panel: { ...panel, note: { text: refused, failed: true } } };
  if (key.text === 's') return { panel: { ...panel, mode: 'steering' } };
  if (key.text === 'x') return { panel: { ...panel, mode: 'confirming' } };
  return { panel, request: { kind: key.text === 'r' ? 'refresh' : current.view.pause ? 'resume' : 'pause' } };
}

export function selectedIndex(tasks: TaskView[], { selected }: Panel): number {
  return Math.max(
    0,
    tasks.findIndex(({ id }) => id === selected),
  );
}

/** The selection follows a task, and not a row, since rows move as tasks start and end. */
function chooseTask(panel: Panel, { name }: Keypress, { view }: RunNow): Pressed | null {
  const tasks = tasksByUrgency(view);
  const at = selectedIndex(tasks, panel);
  const by = name === 'end' ? tasks.length : SCROLLS[name];
  if (by) return { panel: { ...panel, selected: tasks[Math.max(0, Math.min(at + by, tasks.length - 1))]?.id ?? null } };
  const task = tasks[at];
  if (!task || !['return', 'enter', 'right'].includes(name)) return null;
  if (task.runId) return { panel, open: task.runId };
  return { panel: { ...panel, note: { text: `${task.id} has not been started, so it has no run.`, failed: true } } };
}

/** Why a control key is disabled now, or `null`. */
export function whyDisabled({ view, status }: RunNow, role: string | undefined, key: string): string | null {
  if (role) return 'An agent may not pause, steer or stop a run (OUROBOROS_ROLE is set).';
  if (status === 'interrupted') return 'The run is interrupted. Continue it first, with "ouroboros resume".';
  if (status === 'stopped') return 'The run has stopped.';
  return key === 's' && !isThreeRoles(view) && !view.backlog
    ? 'A one-agent loop has only its task, and cannot be steered.'
    : null;
}

function type(panel: Panel, { name, text, ctrl, pasted }: Keypress): Pressed {
  const { draft } = panel;
  const isEnter = name === 'return' || name === 'enter';
  if (name === 'escape') return { panel: { ...panel, mode: 'watching', draft: '' } };
  if (name === 'backspace') return { panel: { ...panel, draft: [...draft].slice(0, -1).join('') } };
  if (ctrl && name === 'u') return { panel: { ...panel, draft: '' } };
  if (isEnter && !pasted) {
    const request: Request | undefined = draft.trim() ? { kind: 'steer', text: draft.trim() } : undefined;
    return { panel: { ...panel, mode: 'watching' }, request };
  }
  const longer = draft + (isEnter ? '\n' : printable(text));
  if (longer.length <= MAX_STEERING) return { panel: { ...panel, draft: longer } };
  return { panel: { ...panel, note: { text: `Steering holds at most ${MAX_STEERING} characters.`, failed: true } } };
}
