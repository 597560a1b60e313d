import { hostname } from 'node:os';
import type { Launched } from '../../core/journal/events.ts';
import { noteCharter } from '../iteration/orient.ts';
import { shownSettings } from '../iteration/settings.ts';
import { criteriaState } from '../memory/charter.ts';
import { charterInForce } from '../store/charter.ts';
import { note } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';

/** What the journal says of a launch that the launch itself does not hold. */
interface Origins extends Pick<Launched, 'repository' | 'owner' | 'base' | 'pushed'> {
  cluster: Omit<Launched['temporal'], 'workflowId'>;
}

/** Opens a launch in the journal, so that views have its goal and criteria before its first step. */
export function noteLaunch(launch: Launch, { cluster: { address, namespace, uiUrl }, ...origins }: Origins): void {
  const { id, run, flow, dir, branch, workflowId } = launch;
  const where = { checkout: dir, host: hostname(), branch, temporal: { address, namespace, workflowId, uiUrl } };
  note(launch, { type: 'launched', launch: id, run, flow, ...where, ...origins, ...shownSettings(launch) });
  const charter = launch.charterPath && charterInForce(launch);
  if (charter) noteCharter(launch, charter, criteriaState(dir, charter));
}
