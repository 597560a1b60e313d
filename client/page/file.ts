import { writeFile } from 'node:fs/promises';
import { hasCode, messageOf, UsageError } from '../../core/errors.ts';
import type { FoundRun } from '../runs/find.ts';
import { archiveOf } from './archive.ts';
import { pageDocument } from './document.ts';
import { openReader } from './reader.ts';

/** Writes the run's page as it stands, as one file that needs no server and fetches nothing. */
export async function writePageFile(run: FoundRun, file: string): Promise<void> {
  const reader = openReader(run);
  try {
    const reading = await reader.read();
    const { html } = pageDocument({ tags: [], parts: reading.parts, archive: await archiveOf(reading) });
    await writeFile(file, html).catch((error) => {
      if (!hasCode(error, 'ENOENT', 'ENOTDIR', 'EISDIR', 'EACCES', 'EROFS')) throw error;
      throw new UsageError(`Cannot write the page (${messageOf(error)}). Name a file in a folder you can write to.`);
    });
  } finally {
    await reader.close();
  }
}
