import { expect, test } from 'vitest';
import { heartbeatWriter } from '../../../../activities/process/supervisor/monitor-agent.ts';
import { readHeartbeat, writeOwner } from '../../../../activities/process/turn-folder.ts';
import { identify } from '../../../../activities/store/process-identity.ts';
import { scratchFolder } from '../../../support/scratch.ts';

test('a new session is written at once, and other progress when a heartbeat is due', () => {
  const folder = scratchFolder();
  const owner = { supervisor: identify(process.pid), marker: 'abc' };
  writeOwner(folder, { kind: 'supervised', startedAt: 1, ...owner });
  const heartbeat = heartbeatWriter(folder, { ...owner, members: [], session: null });

  const written = [1, 2, 5000, 5001].map((awakeMs) => {
    heartbeat.offer(awakeMs, { session: 's-1', outputTokens: awakeMs });
    return readHeartbeat(folder).progress.outputTokens;
  });
  expect(written).toEqual([1, 1, 5000, 5000]);
});
