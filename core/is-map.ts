/** Whether parsed JSON or YAML is keys and values: not a list, and not `null`. */
export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
