import { messageOf } from '../../../core/errors.ts';
import { isId } from '../layout.ts';
import { formatTimestamp } from './front-matter.ts';

/** The result of `recordIteration`, stored so that a retry returns the same. `mended` lists the corrections. */
export interface FoldStep {
  record: string;
  frontierMoved: boolean;
  mended: string[];
}

export interface Fold {
  id: string;
  at: number | null;
  folded: string[];
  claims: string[];
  created: string[];
  /** Every record up to `through` is folded, but those in `except`. Readers can skip all earlier folds. */
  reach: { through: string; except: string[] } | null;
  step: FoldStep | null;
}

/** Checked by hand: loading a schema library would cost `mem orient` a fifth of its time. */
export function parseFold(text: string, id: string): Fold {
  const { at, folded, claims = [], created = [], reach, step } = parseObject(text);
  if (!isStringArray(folded) || !isStringArray(claims) || !isStringArray(created)) {
    throw new Error('"folded", "claims" and "created" must each be a list of ids');
  }
  return {
    id,
    at: (typeof at === 'string' && Date.parse(at)) || null,
    folded,
    claims,
    created,
    reach: isId('record', String(reach?.through)) && isStringArray(reach?.except) ? reach : null,
    step: typeof step?.record === 'string' && isStringArray(step.mended) ? step : null,
  };
}

export function formatFold({ at, folded, claims, created, reach, step }: Omit<Fold, 'id'> & { at: number }): string {
  const fields = { at: formatTimestamp(at), folded, claims, created, version: 1, reach, step: step ?? undefined };
  return `${JSON.stringify(fields, null, 2)}\n`;
}

function parseObject(text: string): Partial<Fold> {
  try {
    return JSON.parse(text.replace(/^\ufeff/, '')) ?? {};
  } catch (error) {
    throw new Error(`it is not JSON: ${messageOf(error)}`);
  }
}

function isStringArray(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === 'string');
}
