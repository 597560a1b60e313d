import { expect, test } from 'vitest';
import { protectedFolderNotes } from '../../../activities/launch/protected-folders.ts';

test.each([
  ['/Users/me/Documents/app', 'darwin', ['~/Documents']],
  ['/Users/me/desktop', 'darwin', ['~/Desktop']],
  ['/Users/me/Downloads/a/b', 'darwin', ['~/Downloads']],
  ['/Users/me/Documents-old/app', 'darwin', []],
  ['/Users/me/Documents/app', 'linux', []],
])('a checkout in %s on %s is warned of %j', (checkout, platform, folders) => {
  const notes = protectedFolderNotes(checkout, platform, '/Users/me');
  expect(notes).toEqual(folders.map((folder) => expect.stringContaining(folder)));
});
