const SECRET_NAME = /key|token|secret|passw|passphrase|credential|auth|cookie|webhook|dsn|ntfy|^po_user$/i;
/** These describe the terminal, the locale and the run, and their values turn up in honest text. */
const HARMLESS_NAME =
  /^(OUROBOROS_(HOME|RUN)|LANG|LANGUAGE|LC_\w+|TZ|TERM\w*|COLORTERM|USER|LOGNAME|HOSTNAME|GIT_(AUTHOR|COMMITTER)_\w+|npm_(package|lifecycle)_\w+|\w*_MODEL)$/;
// The text may be JSON: a match must not run past the end of a string, and `\n` is no part of a word.
const URL_CREDENTIALS = /(?<=\b[a-z][a-z0-9+.-]{0,20}:\/\/)[^\s/@"\\]{1,2000}@/gi;
const TOKEN_SHAPES =
  /(?:\b|(?<=\\[nrt]))(?:sk-[\w-]{20,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|xox[abprs]-[\w-]{20,}|AKIA[0-9A-Z]{16})/g;

const CREDENTIAL_NAME = /^(?!.*PUBLI).*(KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|DSN|WEBHOOK_URL)$/i;
const URL_PASSWORD = /^[a-z][a-z0-9+.-]*:\/\/[^\s/:@]*:([^\s/@]+)@/i;

export type Secret = [name: string, value: string];

/** Removes what must not be stored or shared: values from the environment, credentials in URLs, and known token shapes. */
export function redact(text: string, env: Record<string, string>): string {
  const secrets = Object.entries(env).filter(([name, value]) => isSecret(name, value));
  return withNames(text, secrets).replace(URL_CREDENTIALS, '').replace(TOKEN_SHAPES, '[token]');
}

/** The text with each secret's name in place of its value. */
export function withNames(text: string, secrets: Secret[]): string {
  let clean = text;
  for (const [name, value] of secrets.toSorted(([, a], [, b]) => b.length - a.length)) {
    // An answer is JSON, in which the value may stand escaped.
    for (const form of [value, JSON.stringify(value).slice(1, -1)]) clean = clean.replaceAll(form, () => `[${name}]`);
  }
  return clean;
}

/** The variables whose names say that they are secrets. */
export function namedSecrets(env: Record<string, string>): Secret[] {
  return Object.entries(env).filter(([name, value]) => SECRET_NAME.test(name) && isSecret(name, value));
}

/** The values that are so surely secrets, and so unlike honest text, that a file may be changed to be rid of them. */
export function credentialsIn(env: Record<string, string>): Secret[] {
  return Object.entries(env)
    .map(([name, value]): Secret => [name, value.match(URL_PASSWORD)?.[1] ?? (CREDENTIAL_NAME.test(name) ? value : '')])
    .filter(([, value]) => /^[^\s/~]\S{11,}$/.test(value) && !/^[a-z]+$/i.test(value));
}

/** Paths and plain words, such as `production`, are left: removing them would garble what the agents write. */
function isSecret(name: string, value: string): boolean {
  if (HARMLESS_NAME.test(name) || (/^[/~][\w./ :@+-]*$/.test(value) && !SECRET_NAME.test(name))) return false;
  if (/^(true|false|enabled|disabled)$/i.test(value)) return false;
  if (/TOKENS$/i.test(name) && /^\d+$/.test(value)) return false;
  return SECRET_NAME.test(name) ? value.length >= 6 : value.length >= 12 && !/^[a-z ]+$/i.test(value);
}
