import { expect, test } from 'vitest';
import { parsePs } from '../../../activities/process/process-table.ts';

test("macOS's listing gives the live processes that are young enough, with their markers", () => {
  const listing = `
    1     0     1 Ss   Mon Sep 28 09:00:00 2026     /sbin/launchd
  501     1   501 Ss   Thu Oct  1 23:59:59 2026     node a b.js HOME=/Users/x y OUROBOROS_TURN=aa:bb LANG=C
  502   501   501 Z    Fri Oct  2 00:00:01 2026     <defunct>
  503   501   501 S+   Fri Oct  2 00:00:02 2026     sleep 600 NOT_OUROBOROS_TURN=aa
`;
  const first = { pid: 500, started: 'Thu Oct 1 23:59:59 2026', boot: 'b' };
  expect(parsePs(listing, first)).toEqual([
    { identity: { ...first, pid: 501 }, parent: 1, leader: 501, markers: ['aa', 'bb'] },
    { identity: { pid: 503, started: 'Fri Oct 2 00:00:02 2026', boot: 'b' }, parent: 501, leader: 501, markers: [] },
  ]);
});
