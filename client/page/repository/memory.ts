import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parseRecord } from '../../../activities/memory/format/record.ts';
import { readRecord } from '../../../activities/memory/graph.ts';
import { GRAPH } from '../../../activities/memory/layout.ts';
import { clipMiddle } from '../../../core/text.ts';
import type { Text } from '../data.ts';
import { listBlobs, readBlobs } from './blobs.ts';

const NODE = /^\/(?:records|claims|folds)\/[\w-]+\.(?:md|json)$/;
const RECORD_CHARS = 40_000;

/** Copies a commit's memory into a new scratch folder, where it can be read like a checkout's. The caller removes it. */
export async function unpackMemory(dir: string, commit: string): Promise<string> {
  const blobs = (await listBlobs(dir, commit, GRAPH)).filter(({ path }) => NODE.test(path.slice(GRAPH.length)));
  const contents = await readBlobs(dir, blobs);
  const root = mkdtempSync(join(tmpdir(), 'ouroboros-page-'));
  for (const [path, content] of contents) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

/** A record without its front matter. Only a file that parses as that record is shown. */
export function recordText(root: string, id: string): Text {
  try {
    const text = readRecord(root, id);
    if (text === null) return { missing: `The memory has no record ${id}.` };
    return { text: clipMiddle(parseRecord(text, id).body, RECORD_CHARS) };
  } catch {
    return { missing: `Record ${id} is damaged. "ouroboros mem check" says how.` };
  }
}
