import * as z from 'zod';
import { configSchema } from './schema.ts';

/** The parts of JSON Schema that the config uses. */
export interface JsonSchema {
  type?: string | string[];
  description?: string;
  default?: unknown;
  properties?: Record<string, JsonSchema>;
  items?: JsonSchema;
  anyOf?: JsonSchema[];
  [keyword: string]: unknown;
}

/** What a user may write in the config, for editors to complete and check. */
export function configJsonSchema(harnesses: readonly string[]): JsonSchema {
  const generated = z.toJSONSchema(configSchema(harnesses), { io: 'input', target: 'draft-7' }) as JsonSchema;
  return { $schema: generated.$schema, title: 'Ouroboros config', ...withShortForms(generated) };
}

/** Spells out the forms that `list` and `section` accept beside their own, which they mark in their metadata. */
function withShortForms({ alone, shorthand, ...schema }: JsonSchema): JsonSchema {
  if (schema.anyOf) schema.anyOf = schema.anyOf.map(withShortForms);
  if (schema.items) schema.items = withShortForms(schema.items);
  if (schema.properties) {
    const entries = Object.entries(schema.properties).map(([name, value]) => [name, withShortForms(value)]);
    schema.properties = Object.fromEntries(entries);
    schema.additionalProperties = false;
  }
  if (schema.type !== 'object' && schema.type !== 'array') return schema;
  const types = [schema.type, 'null', ...(alone || shorthand ? ['string'] : [])];
  const takesFlag = typeof shorthand === 'string' && schema.properties?.[shorthand]?.type === 'boolean';
  return { ...schema, type: takesFlag ? [...types, 'boolean'] : types };
}
