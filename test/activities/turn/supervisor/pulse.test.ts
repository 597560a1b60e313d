import { expect, test } from 'vitest';
import { readPulse, writeClaim } from '../../../../activities/turn/folder.ts';
import { identify } from '../../../../activities/turn/identity.ts';
import { pulseWriter } from '../../../../activities/turn/supervisor/pulse.ts';
import { scratchFolder } from '../../../support/scratch.ts';

test('a new session is written at once, and other progress when a pulse is due', () => {
  const folder = scratchFolder();
  const owner = { supervisor: identify(process.pid), marker: 'abc' };
  writeClaim(folder, { kind: 'supervised', startedAt: 1, ...owner });
  const pulse = pulseWriter(folder, { ...owner, members: [], session: null });

  const written = [1, 2, 5000, 5001].map((awakeMs) => {
    pulse.offer(awakeMs, { session: 's-1', outputTokens: awakeMs });
    return readPulse(folder).progress.outputTokens;
  });
  expect(written).toEqual([1, 1, 5000, 5000]);
});
