/** After each letter, the letters that often follow it in English and in identifiers: about two pairs in five. */
const USUAL_PAIRS = new Set(
  [
    'a:bcdfgiklmnprstuvwxy b:aeijlorsuy c:acehiklorstu d:abdeilorsuy e:abcdefgiklmnopqrstuvwxy f:aefilortuy',
    'g:aeghilnorsu h:aeiortu i:abcdefglmnoprstvxz j:aeosu k:aeisu l:adeilopstuy m:abeimopsuy n:acdefgiklnostuvy',
    'o:abcdfgiklmnoprstuvwxy p:aehiloprstu q:lu r:acdefgiklmnorstuvy s:acefhiklopqstuwy t:acehiloprstuy',
    'u:abcdegilmnprst v:aeio w:aehinors x:ceipt y:eimnps z:aeo',
  ]
    .flatMap((line) => line.split(' '))
    .flatMap((entry) => [...entry.slice(2)].map((next) => `${entry[0]}${next}`)),
);

const SHORTEST = 10;
const SEPARATORS = /[\s_./:@#-]+/;
const COUNTING = '0123456789abcdefghijklmnopqrstuvwxyz 01234567890123456789 0123456789abcdef0123456789abcdef';
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;

/**
 * Whether a value is unlike anything that a person or a model writes by chance. Words, identifiers, versions and
 * dates are not: `created_at_desc`, `orderByUserId`, `node20-linux-x64`. Nor is filler, such as `0000…` or `0123…`.
 */
export function looksRandom(value: string): boolean {
  if (value.length < SHORTEST || new Set(value).size < 5 || COUNTING.includes(value.toLowerCase())) return false;
  if (/[\da-f]{16}/i.test(value) || UUID.test(value)) return true;
  // Short parts are abbreviations, which no table of pairs knows: `k8s`, `cfg`.
  const parts = [...new Set(value.split(SEPARATORS))].filter((part) => part.length > 3);
  const odd = parts.reduce((sum, part) => sum + oddPairs(withoutWords(part)), 0);
  return odd >= Math.min(10, Math.max(5, value.length / 5));
}

/** What is left of a run of letters without its words, each of which may have one odd pair, as `workflow` has. */
function withoutWords(part: string): string {
  return /\d\D/.test(part) ? part : part.replace(/[A-Z]?[a-z]{5,}/g, (word) => (oddPairs(word) <= 1 ? '' : word));
}

function oddPairs(part: string): number {
  // A number may end a word: `node20`.
  const word = part.replace(/(?<!\d)\d+$/, '');
  let odd = 0;
  for (let at = 1; at < word.length; at++) {
    const pair = word.slice(at - 1, at + 1);
    const isUsual = /[a-z][A-Z]/.test(pair)
      ? USUAL_PAIRS.has(word.charAt(at).toLowerCase() + word.charAt(at + 1))
      : USUAL_PAIRS.has(pair.toLowerCase()) || /\d\d/.test(pair);
    if (!isUsual) odd++;
  }
  return odd;
}
