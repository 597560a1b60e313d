import { readFileSync, statSync } from 'node:fs';
import { redact } from '../../../core/redact.ts';
import type { Secret } from '../../../core/secrets/variables.ts';
import type { SandboxPolicy } from '../../process/sandbox/policy.ts';

const MAX_BYTES = 256 * 1024;
const URL_LOGIN = /(https?:\/\/)[^/@\s$]+@/g;
/** A value that names a variable is kept: it holds nothing, and works once the variable is let in. */
const LOGIN_SETTINGS = [
  /(?:_auth|_authToken|password|passphrase|extraheader|npmAuth\w+)"?\s*[=:>]\s*(?!["']?\$)\S/i,
  // Yarn 1 puts only a space between a key and its value, and Bundler's key is the name of the host.
  /_auth(?:Token)?"\s+"(?!\$)/,
  /^BUNDLE_(?!BUILD__|LOCAL__|MIRROR__|GEM__)\w+__\w+:/m,
];

/** The file with its logins taken out, or nothing if it has none. `blank` is a line that does nothing in its language. */
export function maskOf(path: string, secrets: Secret[], blank = ''): SandboxPolicy['masks'] {
  const original = readSmallFile(path);
  const hasSecret = (text: string): boolean =>
    LOGIN_SETTINGS.some((setting) => setting.test(text)) || redact(text, secrets) !== text;
  const text = original.replace(URL_LOGIN, '$1');
  const cleaned = hasSecret(text) ? text.replace(/^.+$/gm, (line) => (hasSecret(line) ? blank : line)) : text;
  return cleaned === original ? [] : [{ path, text: cleaned }];
}

function readSmallFile(path: string): string {
  try {
    const stat = statSync(path);
    return stat.isFile() && stat.size <= MAX_BYTES ? readFileSync(path, 'utf8') : '';
  } catch {
    return '';
  }
}
