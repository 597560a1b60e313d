/** @jsxImportSource preact */
import { type ComponentChildren, type Context, createContext, type VNode } from 'preact';
import { useContext, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Action } from '../../data.ts';
import { PageContext } from '../context.ts';
import { reasonOf, request } from '../live.ts';

/** What is asked before an action is sent. */
export interface Question {
  title: string;
  /** In paragraphs. */
  explanation: string[];
  field?: { label: string; required: boolean };
  choices: { label: string; danger?: boolean; action(text: string): Action }[];
}

interface Controls {
  /** An action is under way, or the server is lost. */
  busy: boolean;
  send(action: Action): void;
  ask(question: Question): void;
}

/** `null` on a page that only reads. */
export const ControlContext: Context<Controls | null> = createContext<Controls | null>(null);

interface Props {
  token: string | null;
  /** There are no buttons. The result of the action that caused this is still shown. */
  hidden?: boolean;
  children: ComponentChildren;
}

/** Lets its children act on the run, if there is a token, and shows what came of it. */
export function Control({ token, hidden, children }: Props): VNode {
  const { task, lost } = useContext(PageContext);
  const [question, setQuestion] = useState<Question | null>(null);
  const [sending, setSending] = useState(false);
  const [result, setResult] = useState<{ text: string; failed: boolean } | null>(null);

  const send = async (action: Action): Promise<void> => {
    setSending(true);
    setResult(null);
    try {
      const headers = { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' };
      // Under the page's own referrer policy, some browsers would send no origin.
      const init: RequestInit = {
        method: 'POST',
        headers,
        body: JSON.stringify(action),
        referrerPolicy: 'strict-origin',
      };
      setResult({ text: (await (await request('action', task, [], init)).text()).trim(), failed: false });
      setQuestion(null);
    } catch (error) {
      setResult({ text: reasonOf(error), failed: true });
    }
    setSending(false);
  };
  const ask = (next: Question | null): void => {
    setResult(null);
    setQuestion(next);
  };
  const controls = useMemo(
    () => (token && !hidden ? { busy: sending || lost, send, ask } : null),
    [token, hidden, task, sending, lost],
  );

  const told = question ? null : sending ? { text: 'Sending…', failed: false } : result;
  return (
    <ControlContext.Provider value={controls}>
      {children}
      {question && (
        <Dialog
          question={question}
          sending={sending}
          problem={result?.text}
          onSend={send}
          onClose={() => setQuestion(null)}
        />
      )}
      {token && (
        <aside class={told ? `toast ${told.failed ? 'bad' : 'good'}` : ''} aria-label="Result" aria-live="polite">
          {told && <p>{told.text}</p>}
          {told && !sending && (
            <button type="button" class="link" onClick={() => setResult(null)}>
              Close
            </button>
          )}
        </aside>
      )}
    </ControlContext.Provider>
  );
}

interface DialogProps {
  question: Question;
  sending: boolean;
  problem: string | undefined;
  onSend(action: Action): void;
  onClose(): void;
}

/** It stays open when the action is refused, so that nothing typed is lost. */
function Dialog({
  question: { title, explanation, field, choices },
  sending,
  problem,
  onSend,
  onClose,
}: DialogProps): VNode {
  const ref = useRef<HTMLDialogElement>(null);
  const [text, setText] = useState('');
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    // Closing it gives the focus back to the button that opened it.
    return () => dialog?.close();
  }, []);
  const blocked = sending || (field?.required === true && text.trim() === '');
  return (
    <dialog ref={ref} class="card" aria-labelledby="question" aria-describedby="explanation" onClose={onClose}>
      <h2 id="question">{title}</h2>
      <div id="explanation">{explanation.map((paragraph) => paragraph && <p key={paragraph}>{paragraph}</p>)}</div>
      {field && (
        <label>
          {field.label}
          <textarea rows={4} value={text} onInput={(event) => setText(event.currentTarget.value)} />
        </label>
      )}
      <p class="problem" role="alert">
        {problem}
      </p>
      <div class="buttons">
        <button type="button" class="button" onClick={onClose}>
          {sending ? 'Close' : 'Cancel'}
        </button>
        {choices.map(({ label, danger, action }) => (
          <button
            key={label}
            type="button"
            class={`button ${danger ? 'bad' : 'info'}`}
            aria-disabled={blocked}
            onClick={() => blocked || onSend(action(text))}
          >
            {label}
          </button>
        ))}
      </div>
      {sending && <p class="faint">Sending…</p>}
    </dialog>
  );
}
