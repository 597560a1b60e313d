import * as z from 'zod/mini';
import { FORMAT_VERSION, refuseNewer } from '../../core/stored.ts';
import { readText, writeJson } from './files.ts';

/** A stored file that is not JSON, or not of its format. */
export class DamagedFileError extends Error {}

/** Reads a JSON file through its schema, which fills in the fields that an older release did not write. */
export function readStored<T>(file: string, schema: z.ZodMiniType<T>): T | null {
  const text = readText(file);
  // A power cut can leave a file empty.
  return text ? parseStored(file, text, schema) : null;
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
  writeJson(file, { ...value, version: FORMAT_VERSION }, { durable });
}
