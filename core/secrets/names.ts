// Each pattern is tested on a name in lower case, with `_` between its words.
const SECRET =
  /(token|secret|passw(or)?d|passphrase|credentials?)(_|$)|(^|_)(pass|pat|authorization)$|_pwd?$|^po_user$|(api|access|private|secret|signing|encryption|deploy|master|licen[cs]e|auth|account)_?keys?(_|$)/;
const PERHAPS_SECRET = /(^|_)(keys?|auth|cookie|webhook|dsn|salt|pepper|jwt|bearer|sig|signature)(_|$)/;
/** These are public, or say where a secret is or what kind it is, or are keys in another sense. */
const HARMLESS =
  /(^|_)(public|publishable)_|(?<!secret)_(id|name|path|file|dir|sock|type|prefix|fingerprint|version|arn)$|(^|_)(cache|sort|partition|idempotency|object|gpg|project|page|next)_(key|token)$/;

/** Words of which defaults and examples are made. They hide nothing, and honest text is full of them. */
const STOCK_WORDS = new Set(
  [
    'admin change changeme default dev development dummy example fake false guest here in key local me minioadmin mongo',
    'my mysql none null pass passwd password placeholder postgres production pw pwd rabbitmq redacted redis root secret',
    'string test testing token true undefined user your',
  ].flatMap((line) => line.split(' ')),
);

/** What a name says of its value: `API_TOKEN` is a secret, `MAPS_KEY` may be one, and `CACHE_KEY` is not. */
export function secrecyOf(name: string): 'secret' | 'perhaps' | 'none' {
  const words = wordsOf(name).join('_');
  if (HARMLESS.test(words)) return 'none';
  if (SECRET.test(words)) return 'secret';
  return PERHAPS_SECRET.test(words) ? 'perhaps' : 'none';
}

/** Whether this stands in a password's place without being one: `$PASSWORD`, `<secret>`, `***`, `change-me`. */
export function isPlaceholder(value: string): boolean {
  if (/^\$(\w+|[({].*)$|^#?[<[{].*[>\]}]$|^%(s|\(?\w+(%|\)s))$|^[*x.…]*$/i.test(value)) return true;
  return wordsOf(value).every((word) => STOCK_WORDS.has(word));
}

function wordsOf(text: string): string[] {
  return text.split(/[_.-]+|(?<=[a-z])(?=[A-Z])/).flatMap((word) => (word ? word.toLowerCase() : []));
}
