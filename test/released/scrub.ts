import { realpathSync } from 'node:fs';
import { hostname, tmpdir, userInfo } from 'node:os';
import { resolve } from 'node:path';

/** Takes this machine's paths and names out of what is about to be stored. */
export function scrub(text) {
  return text
    .replaceAll(resolve(import.meta.dirname, '../..'), '/ouroboros')
    .replaceAll(`${realpathSync(tmpdir())}/ouroboros-test-`, '/scratch/')
    .replaceAll(process.execPath, 'node')
    .replace(new RegExp(`\\b${hostname()}\\b`, 'g'), 'laptop')
    .replaceAll(JSON.stringify(userInfo().username), '"owner"');
}

/** The same for a history in JSON, whose payloads are in base64. */
export function scrubHistory(json) {
  const payload = (data) => Buffer.from(scrub(Buffer.from(data, 'base64').toString())).toString('base64');
  return scrub(
    JSON.stringify(JSON.parse(json), (key, value) =>
      key === 'data' && typeof value === 'string' ? payload(value) : value,
    ),
  );
}
