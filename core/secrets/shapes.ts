import { looksRandom } from './looks-random.ts';
import { isPlaceholder, secrecyOf } from './names.ts';

/** Where a secret stands in a text, and what to call it. */
export interface Match {
  name: string;
  start: number;
  end: number;
}

interface Shape {
  name: string;
  /** Its group `value` is the secret. It has the flags `d` and `g`. */
  pattern: RegExp;
  accepts(groups: { value: string; label: string }): boolean;
}

/** Each provider's prefix, and the fewest characters that follow it. */
const PROVIDERS: [prefix: string, length: number][] = [
  ['gh[pousr]_|github_pat_', 30],
  ['gl(?:pat|rt|dt|ptt)-', 20],
  ['sk-', 20],
  ['[sr]k_live_|whsec_', 20],
  ['xox[abeprs]-|xapp-', 20],
  ['AKIA|ASIA', 16],
  ['AIza|ya29\\.|GOCSPX-', 28],
  ['npm_|pypi-|hf_|gsk_|xai-|do[por]_v1_|shp(?:at|ss)_|hvs\\.|dckr_pat_|lin_api_|sntry[su]_', 27],
  ['SG\\.[\\w-]{22}\\.', 40],
];
// Every repeat below has an upper bound: on a line of megabytes, one without overflows the stack.

/** In JSON, `\n` is no part of the word that follows it. */
const WORD_START = '(?:(?<![\\w-])|(?<=\\\\[nrt]|^-))';
/** A text that was clipped ends in an ellipsis, which may fall inside a token. */
const TOKENS = PROVIDERS.map(([prefix, length]) => `(?:${prefix})(?:[\\w-]{${length},4000}|[\\w-]{8,4000}(?=…))`);
const JWT = 'eyJ[\\w-]{10,4000}(?:\\.[\\w-]{10,4000}\\.[\\w-]{10,4000}|(?:\\.[\\w-]{0,4000}){0,2}(?=…))';
const KEY_BREAK = `(?:\\\\[nr]|[\\s"',+-]){1,16}`;
const KEY_BODY = `[A-Za-z\\d/][A-Za-z\\d+/=]{39,4000}(?:${KEY_BREAK}(?:[A-Za-z\\d+/=]{16,4000}|[A-Za-z\\d+/=]{1,15}(?=${KEY_BREAK}-END))){0,400}`;

/** What comes between a name and its value, in a shell, code, JSON, YAML, a header or a command's flags. */
export const LABEL = `(?<![\\w-])(?<label>[\\w-]{2,80})(?:\\\\?["']? ?(?:=>|[:=]) {0,2}|(?<=--[\\w-]{2,80}) )\\\\?["']?`;

/** These are credentials wherever they stand. */
const SELF_EVIDENT: Shape[] = [
  {
    name: 'token',
    pattern: new RegExp(`${WORD_START}(?<value>${[...TOKENS, JWT].join('|')})`, 'dgm'),
    // Prefixes begin honest names too: `sk-fading-circle`, `npm_config_registry`.
    accepts: ({ value }) => !/EXAMPLE|_x+$/.test(value) && (/^(gh._|AKIA)[^\W_]+$/.test(value) || looksRandom(value)),
  },
  {
    name: 'private key',
    pattern: new RegExp(
      `-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----[^]{0,120}?(?<!\\\\)(?<value>${KEY_BODY})`,
      'dg',
    ),
    accepts: ({ value }) => looksRandom(value),
  },
];

/** These are secrets by the place in which they stand. */
const BY_PLACE: Shape[] = [
  {
    name: 'password',
    pattern: /:\/\/(?<label>[^\s/:"'`\\]{0,200}):(?<value>[^\s/?#"'`\\]{1,500})@(?=[\w[$])/dg,
    accepts: ({ label, value }) => value !== label && !isPlaceholder(value),
  },
  {
    name: 'token',
    pattern: /:\/\/(?<value>[\w%-]{16,500})(?::[\w-]{0,20})?@/dg,
    accepts: ({ value }) => looksRandom(value),
  },
  {
    name: 'token',
    pattern: /\b(?:Bearer|Basic|Authorization: [Tt]oken) (?<value>[\w+/.~-]{15,4000}[\w+/-]=*)/dg,
    accepts: ({ value }) => looksRandom(value),
  },
  {
    name: 'secret',
    pattern: new RegExp(`${LABEL}(?=(?<value>[\\w+/~-]{16,4000}=*)(?![\\w+/~(-]|\\.\\w))`, 'dg'),
    accepts: ({ label, value }) => secrecyOf(label) === 'secret' && looksRandom(value),
  },
  {
    name: 'password',
    pattern: /\b[A-Z_]{0,60}PASS(?:WORD|WD|PHRASE)=["']?(?<value>[^\s"'`\\,;()[\]{}]{4,200})(?=["'`\s;]|$)/dg,
    accepts: ({ value }) => !isPlaceholder(value) && !/^[a-z_]+\.[\w.]+$|^[A-Z_]+$/.test(value),
  },
];

/** Providers' tokens, JWTs and private keys. */
export function findTokens(text: string): Match[] {
  return SELF_EVIDENT.flatMap((shape) => find(text, shape));
}

/** Every secret that can be told from the text alone, in no order. They may overlap. */
export function findShapes(text: string): Match[] {
  return [...SELF_EVIDENT, ...BY_PLACE].flatMap((shape) => find(text, shape));
}

function find(text: string, { name, pattern, accepts }: Shape): Match[] {
  return [...text.matchAll(pattern)].flatMap(({ groups, indices }) => {
    const [start = 0, end = 0] = indices?.groups?.value ?? [];
    return accepts({ value: text.slice(start, end), label: groups?.label ?? '' }) ? { name, start, end } : [];
  });
}
