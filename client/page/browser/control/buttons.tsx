/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import type { Action, Item, Now, Overview } from '../../data.ts';
import { PageContext } from '../context.ts';
import { ControlContext, type Question } from './control.tsx';

/** The buttons that make sense in the run's present state. */
export function RunButtons({
  now: { status, pausing, stopping },
  overview: { judged, backlog },
}: {
  now: Now;
  overview: Overview;
}): VNode | null {
  const { task } = useContext(PageContext);
  if (!useContext(ControlContext)) return null;
  const scope = backlog ? 'backlog' : task ? 'task' : 'run';
  const isLive = status !== 'stopped';
  const isHeld = pausing || status === 'interrupted';
  return (
    <section id="controls" aria-label="Controls">
      <div class="buttons">
        {isLive && !stopping && (
          <Button label={isHeld ? 'Resume' : 'Pause'} does={{ kind: isHeld ? 'resume' : 'pause' }} />
        )}
        {judged && <Button label="Steer…" does={steering(isLive, scope)} />}
        {isLive && status !== 'interrupted' && (
          <Button
            label="Refresh"
            hint="Retry blocked agents now, such as after you log in again"
            does={{ kind: 'refresh' }}
          />
        )}
        {isLive && <Button label="Stop…" does={stop(status, stopping, judged, scope)} />}
      </div>
    </section>
  );
}

type Scope = 'run' | 'backlog' | 'task';

function steering(isLive: boolean, scope: Scope): Question {
  return {
    title: `Steer the ${scope}`,
    explanation: [
      isLive
        ? `The next actor and critic${scope === 'backlog' ? ' of every task' : ''} get your message, and it overrides their plans.`
        : 'The run has stopped, so your message waits for its next launch.',
    ],
    field: { label: 'What should they do?', required: true },
    choices: [{ label: 'Send', action: (text) => ({ kind: 'steer', text }) }],
  };
}

const AFTER_STOP: Record<Scope, string> = {
  run: 'The run can be started again only from a terminal.',
  backlog: 'Unfinished tasks wait for the next launch, which only a terminal can start.',
  task: 'Unless it is finished, the task then counts as failed, and blocks those that come after it.',
};

function stop(status: Now['status'], stopping: boolean, judged: boolean, scope: Scope): Question {
  const canFinish = status === 'running' && !stopping;
  const atOnce = `"Stop now" ends any agent at once${judged ? ', and holds its work for the next launch to review' : ''}.`;
  const later = {
    label: `Stop after ${scope === 'backlog' ? 'these iterations' : `this ${judged ? 'iteration' : 'round'}`}`,
    action: (): Action => ({ kind: 'stop' }),
  };
  return {
    title: `Stop the ${scope}?`,
    explanation: [`Kept work stays. ${atOnce}`, AFTER_STOP[scope]],
    choices: [...(canFinish ? [later] : []), { label: 'Stop now', danger: true, action: () => ({ kind: 'stop_now' }) }],
  };
}

export function OverruleButton({ decision: { n = 0, title, text } }: { decision: Item }): VNode | null {
  const question: Question = {
    title: `Overrule the critic in #${n}`,
    explanation: [
      title,
      text ? `The critic answered: ${text}` : '',
      'Your decision goes to the next actor and critic. Work that is already kept stays, unless you undo it.',
    ],
    field: { label: 'What should be done instead?', required: true },
    choices: [{ label: 'Overrule', action: (words) => ({ kind: 'overrule', n, text: words }) }],
  };
  return <Button label="Overrule…" does={question} />;
}

/** `undoes` are the iterations that are one change with `n`. */
export function UndoButton({ n, did, undoes }: { n: number; did: string; undoes: number[] }): VNode | null {
  const along = undoes.length > 1 ? ` Iterations ${undoes.join(', ')} are one change, and are undone together.` : '';
  const question: Question = {
    title: `Undo iteration ${n}?`,
    explanation: [
      did,
      `This reverts its change on the run's branch, and records that in the memory.${along} You are given the command that restores it.`,
    ],
    field: { label: 'Why? Later actors are told (optional)', required: false },
    choices: [{ label: 'Undo', danger: true, action: (text) => ({ kind: 'undo', n, text }) }],
  };
  return <Button label="Undo…" does={question} />;
}

function Button({ label, hint, does }: { label: string; hint?: string; does: Action | Question }): VNode | null {
  const controls = useContext(ControlContext);
  if (!controls) return null;
  const { busy, send, ask } = controls;
  // Not `disabled`, which would drop the keyboard's focus.
  return (
    <button
      type="button"
      class="button"
      title={hint}
      aria-disabled={busy}
      onClick={() => busy || ('kind' in does ? send(does) : ask(does))}
    >
      {label}
    </button>
  );
}
