import { lastEndedNumber } from '../../core/journal/select.ts';
import { viewOf } from '../journal/write.ts';
import { adoptCharter, charterInForce, comingCharter } from '../run/charter.ts';
import type { Launch } from '../run/launch.ts';
import { hasUnwrittenConfig, writeAppliedConfig } from '../run/settings.ts';
import { writeAndCommit } from './own-commit.ts';

/** Commits a charter or config that no iteration came to take in, so that the next launch finds it. */
export async function keepProposals(launch: Launch): Promise<void> {
  if (launch.charterPath === null) return;
  if (comingCharter(launch).text === charterInForce(launch).text && !hasUnwrittenConfig(launch)) return;
  await writeAndCommit(launch, { iteration: lastEndedNumber(viewOf(launch)), step: 'close' }, () => {
    const { rewritten } = adoptCharter(launch);
    writeAppliedConfig(launch);
    return { subject: rewritten ? 'Keep the new charter for the next launch' : 'Apply the changed config' };
  });
}
