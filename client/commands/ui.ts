import { execa } from 'execa';
import { UsageError } from '../../core/errors.ts';
import { hostState } from '../../worker/host/state.ts';
import { findRun } from '../runs/find.ts';
import { temporalOf } from '../status/live.ts';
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

/** Opens a URL if the terminal has a desktop. The caller also prints it, so failure is harmless. */
function openInBrowser(url: string): void {
  const { DISPLAY, WAYLAND_DISPLAY, SSH_CONNECTION } = process.env;
  const onMac = process.platform === 'darwin';
  const hasDesktop = onMac ? !SSH_CONNECTION : Boolean(DISPLAY || WAYLAND_DISPLAY);
  // An address may come from another machine's snapshot, and these programs open files and applications too.
  if (!process.stdout.isTTY || !hasDesktop || !/^https?:\/\//.test(url)) return;
  execa(onMac ? 'open' : 'xdg-open', [url], { stdio: 'ignore', detached: true, reject: false }).unref();
}
