import * as z from 'zod/mini';
import { FORMAT_VERSION, refuseNewer } from '../../core/stored.ts';
import { DamagedFileError, type Fallback, readRepairing, writeWithCopy } from './repair.ts';

/** What each schema last parsed. Every step reads the same few files again. */
const lastParsed = new WeakMap<object, { text: string; value: unknown }>();

/**
 * Reads a JSON file through its schema, which fills in the fields that an older release did not write. A damaged file
 * is repaired: see `readRepairing`.
 */
export function readStored<T>(file: string, schema: z.ZodMiniType<T>, fallback?: () => Fallback): T | null {
  function parse(text: string): T {
    const last = lastParsed.get(schema);
    const value = last?.text === text ? (last.value as T) : parseStored(file, text, schema);
    lastParsed.set(schema, { text, value });
    return structuredClone(value);
  }
  return readRepairing(file, parse, fallback);
}

export function parseStored<T>(name: string, text: string, schema: z.ZodMiniType<T>): T {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw new DamagedFileError(`${name} is damaged: it is not JSON.`);
  }
  refuseNewer(name, json);
  const result = z.safeParse(schema, json, { jitless: true });
  if (result.success) return result.data;
  const field = result.error.issues[0]?.path.join('.') || 'its content';
  throw new DamagedFileError(`${name} is damaged: ${field} is missing or of the wrong type.`);
}

export function writeStored(file: string, value: object, { durable = true } = {}): void {
  writeWithCopy(file, `${JSON.stringify({ ...value, version: FORMAT_VERSION })}\n`, { durable });
}
