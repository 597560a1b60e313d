import { night } from '../../support/night.ts';

/** Each task writes its own file, and is done at once. */
export const PLAIN = {
  actor: ({ task, write }) => {
    write(`${task}.txt`, `${task}\n`);
    return `Subject: Add ${task}`;
  },
  critic: ({ prompt }) => ({
    verdict: 'done_accepted',
    reason: 'It is all there.',
    met: [...prompt.matchAll(/\[open: ([\w-]+)\]/g)].map(([, id]) => id),
  }),
};

/** As `night`, with a committed TASKS.md and by default no charter. The run is named `night`. */
export function backlog(tasks, { script = {}, config = {}, files = {}, ...options } = {}) {
  const run = night({
    charter: null,
    ...options,
    script: { ...PLAIN, ...script },
    config: (agent) => ({ run: 'night', ...(typeof config === 'function' ? config(agent) : config) }),
    files: { 'TASKS.md': tasks, ...files },
  });
  const task = (id) => run.view().tasks.find((each) => each.id === id);
  return {
    ...run,
    task,
    start: (...flags) => run.ouroboros('run', '--tasks', 'TASKS.md', ...flags),
    ended: () => run.when((view) => view.stopped),
    states: () => Object.fromEntries(run.view().tasks.map(({ id, state }) => [id, state])),
    viewOf: (id) => run.home.view(task(id)),
    turns: (id, role = 'actor') => run.calls(role).filter((call) => call.task === id),
  };
}

export const boxes = (...titles) => titles.map((title) => `- [ ] ${title}\n`).join('');
