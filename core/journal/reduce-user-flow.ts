import type { JournalLine } from './events.ts';
import type { ViewDraft } from './view.ts';

type Progress = NonNullable<ViewDraft['userFlow']>;

/** The part of the reduction that follows a user's flow through its round. */
export function reduceUserFlow(view: ViewDraft, line: JournalLine): void {
  if (line.type === 'flow_adopted')
    view.userFlow ??= { adopted: line.id, copy: line.id, restarts: 0, calls: [], stuck: null, returned: null };
  const flow = view.userFlow;
  if (!flow) return;
  switch (line.type) {
    case 'flow_adopted':
      flow.adopted = line.id;
      if (flow.stuck) restart(flow);
      break;
    case 'iteration_started':
      Object.assign(flow, { copy: flow.adopted, calls: [], returned: null });
      break;
    case 'flow_call':
      flow.calls.push({ kind: line.kind, digest: line.id, summary: line.summary, since: line.at, result: null });
      flow.stuck = null;
      break;
    case 'flow_result': {
      const call = flow.calls.at(-1);
      if (call) call.result = { id: line.id, code: line.code };
      break;
    }
    case 'job_ended': {
      // The call could not begin before now.
      const call = flow.calls.at(-1);
      if (call && view.waiting?.reason === 'job') call.since = line.at;
      break;
    }
    case 'flow_returned':
      Object.assign(flow, { returned: { n: line.n, done: line.done }, stuck: null });
      break;
    case 'flow_stuck':
      // The user may have fixed the file already, while the round went on with the old one.
      if (flow.adopted !== flow.copy) restart(flow);
      else flow.stuck = { n: line.n, problem: line.problem, agentFailed: line.agentFailed };
      break;
  }
}

function restart(flow: Progress): void {
  Object.assign(flow, { copy: flow.adopted, restarts: flow.restarts + 1, calls: [], stuck: null });
}
