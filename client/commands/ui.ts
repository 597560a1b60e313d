import { UsageError } from '../../core/errors.ts';
import { hostState } from '../../worker/host/state.ts';
import { findRun } from '../runs/find.ts';
import { temporalOf } from '../status/temporal.ts';
import { openInBrowser } from '../terminal/browser.ts';
import { say } from '../terminal/output.ts';

export async function ui(name: string | undefined): Promise<void> {
  const run = await findRun(name);
  if (run.launch?.cluster === null && !hostState().cluster?.embedded) {
    throw new Error(
      'Temporal\'s UI is served by the background host, which is not up. "ouroboros up" starts it, and continues any interrupted run. "ouroboros view" needs no host.',
    );
  }
  const { address, namespace, workflowId, uiUrl } = temporalOf(run, (await run.read()).view);
  const root = uiUrl ?? process.env.OUROBOROS_UI_URL;
  if (!root) {
    throw new UsageError(
      `The UI of the cluster at ${address} is not known. Set OUROBOROS_UI_URL to its address, or look there for the workflow ${workflowId}.`,
    );
  }
  const url = `${root.replace(/\/+$/, '')}/namespaces/${encodeURIComponent(namespace)}/workflows/${encodeURIComponent(workflowId)}`;
  say(url);
  openInBrowser(url);
}
