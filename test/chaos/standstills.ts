import { needsOf } from '../../core/journal/facts/needs.ts';
import { reduce } from '../../core/journal/reduce.ts';
import { statusOf } from '../../core/journal/select.ts';

const STEPS = ['launched', 'iteration_started', 'work', 'checked', 'judged', 'ruled', 'recorded', 'iteration_ended'];

/** Turns that keep failing write lines too, and get the run no further. A backlog's tasks have journals of their own. */
function isProgress({ type, ending }) {
  return STEPS.includes(type) || type === 'task' || (type === 'turn_ended' && ending === 'ok');
}

/**
 * Each time of at least `ms` in which a journal shows no progress, and nothing under "Needs you".
 * `after` is the line that it follows. One that has not ended is `open`.
 */
export function standstills(lines, ms, now = Date.now()) {
  const found = [];
  const steps = lines.filter(isProgress).map(({ at }) => at);
  let [view, after, passed] = [null, null, 0];
  for (const line of lines) {
    view = reduce(view, line);
    if (isProgress(line)) passed++;
    // A shorter gap cannot hold one, and asking for the needs at every line of a long run takes seconds.
    const isShort = (steps[passed] ?? now) - (steps[passed - 1] ?? 0) < ms;
    // The host counts as running: its absence is not in the journal, and excuses nothing.
    const isExplained = isShort || !view || view.stopped || needsOf(view, statusOf(view, true), line.at).length > 0;
    if (after && !isExplained && !isProgress(line)) continue;
    if (after) found.push({ after, ms: line.at - after.at, open: false });
    after = isExplained ? null : line;
  }
  if (after) found.push({ after, ms: now - after.at, open: true });
  return found.filter((each) => each.ms >= ms);
}
