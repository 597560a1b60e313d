import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { readJson, writeOnce, writeWhole } from '../../store/files.ts';
import { formatClaim } from '../format/claim.ts';
import { type FoldStep, formatFold } from '../format/fold.ts';
import { GRAPH, KINDS, nextId, pathOf } from '../layout.ts';
import { type Memory, openMemory } from '../store.ts';
import type { Draft } from './draft.ts';

/** A write-ahead file, since a fold changes several files. After a crash, the next writer completes it. */
const PENDING = `${GRAPH}/pending.json`;

const pendingSchema = z.object({
  version: z.literal(1),
  id: z.string().regex(KINDS.fold.id),
  text: z.string(),
  claims: z.array(z.object({ id: z.string().regex(KINDS.claim.id), text: z.string(), damaged: z.boolean() })),
});

/** Opens the memory, first completing any fold that a crash interrupted. */
export function openForWriting(root: string): Memory {
  const pending = readPending(root);
  if (pending) finish(root, pending);
  return openMemory(root);
}

/** Writes the draft's claims and the fold's own file, and returns the fold's id. */
export function commitFold(draft: Draft, fold: { at: number; folded: string[]; step?: FoldStep }): string {
  const { memory } = draft;
  const claims = [...draft.written];
  const folded = new Set(fold.folded);
  const through = memory.records.at(-1);
  const pending = {
    version: 1 as const,
    id: nextId('fold', memory.folds),
    text: formatFold({
      step: null,
      ...fold,
      claims,
      created: claims.filter((id) => !memory.claims.has(id)),
      reach: through ? { through, except: memory.unfolded.filter((id) => !folded.has(id)) } : null,
    }),
    claims: [...draft.claims.values()]
      .filter(({ id }) => draft.written.has(id))
      .map((claim) => ({ id: claim.id, text: formatClaim(claim), damaged: isDamaged(memory, claim.id) })),
  };
  writeWhole(join(memory.root, PENDING), JSON.stringify(pending), { durable: true });
  finish(memory.root, pending);
  return pending.id;
}

/** Lists the damaged files that this draft will replace, and where each is backed up. */
export function damageNotes({ memory, written }: Draft): string[] {
  const fold = nextId('fold', memory.folds);
  return [...written]
    .filter((id) => isDamaged(memory, id))
    .map((id) => `${pathOf('claim', id)} was damaged or edited by hand; it is kept as ${backupPath(id, fold)}`);
}

function finish(root: string, { id, text, claims }: z.infer<typeof pendingSchema>): void {
  const foldFile = join(root, pathOf('fold', id));
  if (!existsSync(foldFile)) {
    for (const claim of claims) {
      const file = join(root, pathOf('claim', claim.id));
      const kept = join(root, backupPath(claim.id, id));
      if (claim.damaged && existsSync(file) && !existsSync(kept)) {
        mkdirSync(dirname(kept), { recursive: true });
        renameSync(file, kept);
      }
      writeWhole(file, claim.text, { durable: true });
    }
    writeOnce(foldFile, text, { durable: true });
  }
  rmSync(join(root, PENDING), { force: true });
}

function readPending(root: string): z.infer<typeof pendingSchema> | undefined {
  try {
    return pendingSchema.safeParse(readJson(join(root, PENDING))).data;
  } catch {
    // We write it atomically, so invalid JSON is not ours.
    return undefined;
  }
}

function isDamaged(memory: Memory, id: string): boolean {
  const claim = memory.claims.get(id);
  return claim ? !claim.intact || claim.statusText !== (claim.status ?? '') : memory.unreadable.includes(id);
}

function backupPath(claim: string, fold: string): string {
  return `${GRAPH}/damaged/${claim}.before-${fold}.md`;
}
