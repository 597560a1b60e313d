import { readTurn } from '../../activities/process/turn-folder.ts';
import { knownSecrets } from '../../activities/store/environment.ts';
import { turnFolder } from '../../activities/store/launch.ts';
import type { RunView } from '../../core/journal/view.ts';
import { redactFields } from '../../core/redact.ts';
import { oneLine } from '../../core/text.ts';
import { hostState } from '../../worker/host/state.ts';
import type { FoundRun } from '../runs/find.ts';

/** The running turn's last few tool calls, oldest first. They never leave the run's own machine. */
export function liveTools({ launch }: FoundRun, { turn }: RunView): string[] {
  if (!launch || !turn) return [];
  const state = readTurn(turnFolder(launch, turn.id));
  const tools = (state.kind === 'running' && state.progress?.tools) || [];
  return redactFields(tools, knownSecrets(launch.runId)).map((tool) => oneLine(tool, 300));
}

/** Where the run's workflow is now: the embedded server may have come back on other ports since the launch. */
export function temporalOf({ launch }: FoundRun, { temporal }: RunView): RunView['temporal'] {
  const cluster = launch?.cluster === null ? hostState().cluster : null;
  return cluster?.embedded ? { ...temporal, address: cluster.address, uiUrl: cluster.uiUrl } : temporal;
}
