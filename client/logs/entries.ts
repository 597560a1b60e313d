import { agentLabel } from '../../core/chain.ts';
import type { JournalLine, LineOf, TurnEnd } from '../../core/journal/events.ts';
import { jobWords } from '../../core/journal/facts/jobs.ts';
import { workInFlight } from '../../core/journal/facts/progress.ts';
import { feedbackWords, pullRequestWords } from '../../core/journal/facts/pull-request.ts';
import { iterationMs } from '../../core/journal/facts/spending.ts';
import { howToUnstick } from '../../core/journal/facts/user-flow.ts';
import { SAVED_WORK_REMOVED, STOP_WORDS, WAIT_WORDS } from '../../core/journal/facts/words.ts';
import { iterationOf } from '../../core/journal/select.ts';
import type { IterationView, RunView } from '../../core/journal/view.ts';
import type { Control } from '../../core/run/control.ts';
import { formatCount, formatSpan, formatValue, oneLine, plural } from '../../core/text.ts';
import { formatMoment } from '../terminal/clock.ts';
import { type Colour, OUTCOME_COLOURS } from '../terminal/colours.ts';

/** One line of the log. */
export interface LogEntry {
  label: string;
  text: string;
  colour?: Colour;
}

const ENDINGS: Record<Exclude<TurnEnd['ending'], 'ok'>, string> = {
  limit: 'hit a usage limit',
  auth: 'was not logged in',
  credits: 'ran out of credit',
  transient: 'hit a temporary error',
  timeout: 'timed out',
  error: 'failed',
  lost: 'was lost when its supervisor process died',
  cut: 'was cut short',
  stale: 'could not continue its session',
};

const REQUESTS: Record<Exclude<Control['kind'], 'stop' | 'pause'>, string | null> = {
  stop_now: 'stop now',
  resume: 'resume',
  refresh: 'clear the blocks and try again',
  config: 'apply the config',
  charter: 'use a new charter from the next iteration',
  flow: 'reload the flow from its file',
  steer: 'steer',
  undo: 'undo',
  wake: null,
};

/** The log entries for a journal line. `view` already includes the line. */
export function logEntries(line: JournalLine, view: RunView): LogEntry[] {
  switch (line.type) {
    case 'launched':
      return entry(
        'launched',
        `${line.run} (${line.flow})${line.branch ? ` on ${line.branch}` : ''} in ${line.checkout}`,
      );
    case 'charter':
      return entry(
        'goal',
        line.title + (line.criteria.length ? ` (${plural(line.criteria.length, 'criterion', 'criteria')})` : ''),
      );
    case 'settings':
      return entry('settings', 'the changed config is in force');
    case 'steered':
      return line.ids.length > 0 ? entry('steered', `the actor gets ${plural(line.ids.length, 'message')}`) : [];
    case 'turn_started':
      return entry(
        line.role,
        `${line.resumes ? 'continues its session' : 'started'} on ${agentLabel(line.agent)}`,
        'gray',
      );
    case 'turn_ended':
      return turnEnded(line, view);
    case 'work': {
      const { commit, fileCount, insertions, deletions } = line.work;
      return entry('commit', `${commit.slice(0, 7)} ${plural(fileCount, 'file')}, +${insertions} -${deletions}`);
    }
    case 'checked':
      return checked(line, view);
    case 'judged':
      return judged(line);
    case 'ruled':
      return ruled(line, view);
    case 'recorded':
      return entry('record', `${line.record} ${line.title}${line.fold ? ` (fold ${line.fold.id})` : ''}`);
    case 'iteration_ended': {
      const iteration = iterationOf(view, line.n);
      return iteration ? [iterationEntry(iteration)] : [];
    }
    case 'iteration_dropped':
      return entry('dropped', 'the iteration had done nothing yet, and does not count');
    case 'waiting': {
      const until = `${formatMoment(line.until, line.at)} (${formatSpan(line.until - line.at)})`;
      return entry(
        'wait',
        `${WAIT_WORDS[line.reason]}, until ${until}${line.reason === 'job' ? ' at most' : ''}`,
        'yellow',
      );
    }
    case 'paused':
      return entry('paused', '"ouroboros resume" continues the run', 'yellow');
    case 'control': {
      if (line.kind === 'stop' || line.kind === 'pause')
        return entry('request', `${line.kind} after ${workInFlight(view)}`, 'cyan');
      const request = REQUESTS[line.kind];
      if (line.kind === 'undo')
        return entry('request', `undo #${line.iteration}${line.text ? `: ${line.text}` : ''}`, 'cyan');
      return request ? entry('request', line.kind === 'steer' ? `${request}: ${line.text}` : request, 'cyan') : [];
    }
    case 'merging':
      return entry(
        'merge',
        `${line.merge.name} conflicts in ${line.merge.files.join(', ')}; the actor resolves it`,
        'yellow',
      );
    case 'base_blocked':
      return line.blocked ? entry('merge', `${line.blocked.name} cannot be merged. ${line.blocked.reason}`, 'red') : [];
    case 'undone':
      return line.problem
        ? entry('refused', line.problem, 'red')
        : entry('undone', `#${line.iterations.join(', #')}. To restore: ${line.restore}`, 'yellow');
    case 'notice':
      return entry('note', `${line.text}${line.restore ? ` To restore: ${line.restore}` : ''}`, 'yellow');
    case 'pull_request': {
      const { problem, ci } = line.pullRequest;
      const words = problem?.kind === 'blocked' ? problem.text : pullRequestWords(view);
      return words ? entry('pr', words, problem || ci === 'failed' ? 'yellow' : 'cyan') : [];
    }
    case 'feedback':
      return entry('pr', feedbackWords(line.feedback), 'yellow');
    case 'done_settled':
      return line.objection ? entry('verdict', `done_rejected: ${line.objection}`, 'yellow') : [];
    case 'flow_result': {
      const call = view.userFlow?.calls.at(-1);
      if (call?.kind !== 'sh') return [];
      const text = `${call.summary}: exit code ${line.code} after ${formatSpan(line.at - call.since)}`;
      return entry('sh', text, line.code === 0 ? 'gray' : 'yellow');
    }
    case 'flow_stuck':
      return entry(
        'stuck',
        `${line.problem} ${view.userFlow?.stuck ? howToUnstick(line) : 'It starts again, as edited.'}`,
        'red',
      );
    case 'job_started':
      return entry('job', `${line.job.name} started: ${oneLine(line.job.command, 300)}`, 'cyan');
    case 'job_ended': {
      const job = view.jobs.find(({ id }) => id === line.id);
      return job
        ? entry('job', `${job.name} ${jobWords(job, line.at)}`, line.end.exitCode === 0 ? 'cyan' : 'yellow')
        : [];
    }
    case 'saved_work_removed':
      return entry('note', SAVED_WORK_REMOVED, 'yellow');
    case 'slept':
      return entry('asleep', `the machine slept for ${formatSpan(line.ms)}`, 'yellow');
    case 'fault':
      return entry('fault', `${line.step} failed, and will be tried again: ${line.message}`, 'red');
    case 'stopped':
      return entry('stopped', STOP_WORDS[line.reason], 'cyan');
    default:
      return [];
  }
}

/** A whole iteration in one line. */
export function iterationEntry(iteration: IterationView): LogEntry {
  const { outcome, did } = iteration;
  const text = `${did} (${formatSpan(iterationMs(iteration))})`;
  return outcome ? { label: outcome, text, colour: OUTCOME_COLOURS[outcome] } : { label: 'ended', text };
}

function turnEnded({ n, id, ending, detail, ms, outputTokens }: LineOf<'turn_ended'>, view: RunView): LogEntry[] {
  const role = iterationOf(view, n)?.turns.find((turn) => turn.id === id)?.role ?? 'turn';
  if (ending !== 'ok')
    return entry(role, `${ENDINGS[ending]} after ${formatSpan(ms)}${detail && `: ${detail}`}`, 'yellow');
  return entry(
    role,
    `finished in ${formatSpan(ms)}${outputTokens > 0 ? `, ${formatCount(outputTokens)} tokens` : ''}`,
    'gray',
  );
}

function checked({ baseline, checks, metric }: LineOf<'checked'>, view: RunView): LogEntry[] {
  const bad = checks.filter(({ status }) => status !== 'passed');
  const passed = checks.filter(({ status, kind }) => status === 'passed' && kind !== 'metric').length;
  const parts = [
    ...bad.map(({ id, name, status, control, skipped }) => {
      const without =
        control && !skipped ? ` (${control === 'passed' ? 'passes' : 'also fails'} without the change)` : '';
      const result = `${skipped ? 'not run' : status === 'timeout' ? 'timed out' : 'failed'}${without}`;
      const criterion = view.criteria.find((each) => each.id === id);
      return criterion ? `Check ${result}: ${oneLine(criterion.text, 100)}` : `${name} ${result}`;
    }),
    ...checks.filter(({ flaky }) => flaky).map(({ name }) => `${name} flaked`),
    passed > 0 && `${passed} passed`,
    metric?.values.length && `metric ${metric.values.map(formatValue).join(' ')}`,
    metric?.direction && `against ${metric.control.map(formatValue).join(' ')} for the best tree: ${metric.direction}`,
  ].filter(Boolean);
  if (parts.length === 0) return [];
  return entry(baseline ? 'baseline' : 'checks', parts.join(', '), bad.length > 0 && !baseline ? 'red' : undefined);
}

function judged({ by, answer: { verdict, reason, question, decision, reply } }: LineOf<'judged'>): LogEntry[] {
  return [
    ...entry('verdict', `${verdict}${by === 'agent' ? '' : ' (by the rules)'}${reason && `: ${reason}`}`),
    ...(question ? entry('question', question, 'cyan') : []),
    ...(question || decision || verdict === 'answer' ? entry('answer', decision || reply, 'cyan') : []),
  ];
}

function ruled({ n, verdict, reasons, criteria }: LineOf<'ruled'>, view: RunView): LogEntry[] {
  const overruled = verdict && verdict !== iterationOf(view, n)?.critic?.verdict;
  return [
    ...reasons.flatMap((reason) => entry('evidence', reason, 'yellow')),
    ...(overruled ? entry('verdict', `${verdict}, on the evidence`, 'yellow') : []),
    ...view.criteria
      .filter(({ id, metIn }) => metIn === n && criteria.some((changed) => changed.id === id))
      .flatMap(({ text }) => entry('met', text, 'green')),
  ];
}

function entry(label: string, text: string, colour?: Colour): LogEntry[] {
  return [{ label, text, colour }];
}
