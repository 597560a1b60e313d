import { command } from '../../../../activities/agents/harness/command.ts';

// The supervisor's clock starts at the agent's first line, so that a slow start counts toward no timeout.
const now = performance.now.bind(performance);
let firstLineAt = null;
performance.now = () => (firstLineAt === null ? 0 : now() - firstLineAt);

/** The command harness, with a stream in which each line is a word for what a real CLI's event would show. */
export function adapterFor() {
  return { ...command, reducer };
}

function reducer(request, site) {
  const plain = command.reducer(request, site);
  const progress = plain.progress();
  let failure = null;
  const events = {
    session: () => Object.assign(progress, { session: 's-1' }),
    tool: () => Object.assign(progress, { toolRunning: true, tools: ['npm test'] }),
    toolEnd: () => Object.assign(progress, { toolRunning: false }),
    answer: () => Object.assign(progress, { answered: true }),
    limit() {
      failure = { kind: 'limit', detail: 'Used up.', resetsAt: 5, scope: 'account' };
    },
    overage() {
      failure = { kind: 'transient', detail: 'Spending overage.' };
      progress.mustEnd = true;
    },
    bug() {
      throw new Error('a bug in the reducer');
    },
  };
  return {
    push(stream, line) {
      firstLineAt ??= now();
      plain.push(stream, line);
      events[line]?.();
    },
    progress: () => ({ ...progress }),
    finish: (exit) => ({
      ...plain.finish(progress.answered ? { ...exit, code: 0 } : exit),
      session: progress.session,
      ...failure,
    }),
  };
}
