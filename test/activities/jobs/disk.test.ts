import { expect } from 'vitest';
import { diskSpace } from '../../../activities/process/supervisor/disk-limit.ts';
import { smallDisk } from '../../e2e/crashes/small-disk.ts';
import { test } from '../process/fixture.ts';

test('a job that would fill the disk is ended while there is still room', async ({ site, skip }) => {
  const { folder } = smallDisk();
  skip(diskSpace(folder).free > 2 ** 28, 'cannot mount a disk');
  const fill = 'head -c 180000000 /dev/zero > big; while head -c 200000 /dev/zero >> big; do sleep 0.05; done';

  const { outcome } = await site.run(fill, { cwd: folder, guardsDisk: true });

  expect(outcome).toMatchObject({
    cause: 'disk',
    detail: expect.stringContaining('less than 10M of the disk was free'),
  });
  expect(diskSpace(folder).free).toBeGreaterThan(0);
});
