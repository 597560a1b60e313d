import { randomUUID } from 'node:crypto';
import { formatClaim } from '../../../activities/memory/format/claim.ts';
import { formatFold } from '../../../activities/memory/format/fold.ts';
import { formatRecord } from '../../../activities/memory/format/record.ts';
import { pathOf, ROOT } from '../../../activities/memory/layout.ts';
import { scratchHome } from '../../support/host.ts';
import { writeFiles } from '../../support/scratch.ts';
import { ouroborosOn } from '../loops/ouroboros.ts';
import { timeOf } from '../samples.ts';
import { makeSite } from '../site.ts';
import { figure } from '../table.ts';

const CLAIMS = 100;
const FOLD_EVERY = 3;
const PROSE = 'The parser now reads nested lists in one pass, and the tests that cover them pass. '.repeat(4);

export async function measure({ quick }) {
  const [size, tries] = quick ? [400, 1] : [10_000, 5];
  const home = scratchHome();
  const site = makeSite();
  writeFiles(site.root, Object.fromEntries(memoryOfSize(size)));
  const { command } = ouroborosOn(site, home);
  await command('mem', 'render');
  const rows = [];
  for (const [verb, atMost] of Object.entries({ orient: 400, check: 3000 })) {
    const value = await timeOf(tries, () => command('mem', verb));
    rows.push({ label: `\`mem ${verb}\`, ${figure(size, 'records')}`, value, unit: 'ms', atMost });
  }
  return rows;
}

/** Paths and texts. `mem check` fails the measure if they are not a sound memory. */
function* memoryOfSize(size) {
  const at = Date.now();
  const numbers = Array.from({ length: size }, (_, index) => index + 1);
  const folded = numbers.slice(0, size - (size % FOLD_EVERY));
  const body = ['What', 'Why', 'Method', 'Result'].map((heading) => `## ${heading}\n\n${PROSE}\n`).join('\n');
  for (const n of numbers) {
    const title = `${n % 10 === 0 ? 'Dead end: ' : ''}Step ${n}`;
    const impacts = [{ claim: claimId(n), change: 'One step nearer.', isNew: n <= CLAIMS }];
    const parent = n === 1 ? ROOT : recordId(n - 1);
    const draft = { at, branch: 'main', commit: null, title, parent, nodeId: randomUUID(), body, impacts, none: '' };
    yield [pathOf('record', recordId(n)), formatRecord(recordId(n), draft)];
  }
  for (const n of folded.filter((each) => each % FOLD_EVERY === 0)) {
    const group = numbers.slice(n - FOLD_EVERY, n);
    const created = group.filter((each) => each <= CLAIMS).map(claimId);
    const reach = { through: recordId(n), except: [] };
    const fold = { at, folded: group.map(recordId), claims: group.map(claimId), created, reach, step: null };
    yield [pathOf('fold', `f-${padded(n / FOLD_EVERY)}`), formatFold(fold)];
  }
  for (const seq of numbers.slice(0, CLAIMS)) {
    const id = claimId(seq);
    const evidence = folded.filter((n) => claimId(n) === id).map((n) => ({ record: recordId(n), why: '' }));
    const status = seq % 5 === 0 ? 'open' : 'working';
    const claim = { id, title: `Part ${seq} works`, status, parents: [ROOT], seq, nodeId: randomUUID() };
    yield [pathOf('claim', id), formatClaim({ ...claim, current: PROSE, negative: '', evidence })];
  }
}

const padded = (n) => String(n).padStart(4, '0');
const recordId = (n) => `r-${padded(n)}`;
const claimId = (n) => `part-${n % CLAIMS}`;
