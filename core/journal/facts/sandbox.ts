import { oneLine } from '../../text.ts';
import type { LineOf } from '../events.ts';
import type { RunView, ViewDraft } from '../view.ts';
import { checkNames } from './checks.ts';
import type { Need } from './needs.ts';

const MAX_REFUSALS = 100;

/** Adds to the counts. The latest comes last, and the oldest is forgotten. */
export function addRefusals(view: ViewDraft, { n, refusals }: LineOf<'sandbox_refused'>): void {
  for (const refusal of refusals) {
    const at = view.refusals.findIndex(({ kind, target }) => kind === refusal.kind && target === refusal.target);
    const [known] = at < 0 ? [] : view.refusals.splice(at, 1);
    view.refusals.push({ ...refusal, count: refusal.count + (known?.count ?? 0), n });
  }
  view.refusals.splice(0, view.refusals.length - MAX_REFUSALS);
}

/** A check that has not passed since its baseline rejects nothing, and the sandbox may be why. */
export function sandboxNeeds(view: RunView): Need[] {
  const { sandbox, baseline, iterations } = view;
  const since = iterations.filter(({ n }) => n >= baseline.latest.n).flatMap(({ checks }) => checks);
  const failing = baseline.checks.filter(
    ({ id, kind, status }) =>
      kind !== 'criterion' &&
      status === 'failed' &&
      !since.some((check) => check.id === id && check.status === 'passed'),
  );
  if (!sandbox || !failing[0]) return [];
  const text = `${checkNames(view, failing)} failed inside the sandbox before any change, so it cannot catch a regression. If it passes in your own shell, give it what it lacks with sandbox.write, sandbox.env or sandbox.network. It printed: ${oneLine(failing[0].output.slice(-200), 200) || 'nothing'}`;
  return [{ kind: 'check_in_sandbox', text, command: null }];
}
