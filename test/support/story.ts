// The made-up night that journal.ts writes. The same arguments always give the same lines.

export const CLAUDE = { harness: 'claude', model: 'opus', effort: 'high', account: 'claude' };
export const CODEX = { harness: 'codex', model: null, effort: null, account: 'codex' };

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const CRITERIA = [
  { id: 'gap-tests-pass', text: 'The tests pass', checked: true },
  { id: 'gap-quoted-fields-may-hold-line', text: 'Quoted fields may hold line breaks and commas', checked: false },
  { id: 'gap-1-gb-file-imports-under', text: 'A 1 GB file imports in under 200 MB of memory', checked: false },
  { id: 'gap-every-error-names-line-column', text: 'Every error names its line and column', checked: false },
];
const UNITS = [
  ['Replaced the regex splitter with a state machine', 'src/tokenizer.ts'],
  ['Handled line breaks inside quoted fields', 'src/quotes.ts'],
  ['Cached parsed rows in a global map', 'src/cache.ts'],
  ['Streamed rows instead of reading the whole file', 'src/stream.ts'],
  ['Added line numbers to parse errors', 'src/errors.ts'],
  ['Detected the delimiter from the header row', 'src/dialect.ts'],
  ['Skipped the byte order mark in UTF-8 and UTF-16 files', 'src/encoding.ts'],
];

/** The journal's lines, each with its `at`. */
export function tellRun({ launched, iterations, ending, startsAt, commit }) {
  const night = { ...launched, iterations, commit, lines: [], now: startsAt, startsAt, metric: 940, unfolded: [] };
  const deadline = { at: startsAt + Math.max(8, Math.ceil(iterations / 4)) * HOUR, reason: 'after' };
  const off = { max_iterations: null, max_usage: null, max_cost_usd: null, on_done_accepted: null, max_stuck: null };
  emit(night, { type: 'launched', ...launched, stops: { ...off, deadline } });
  const threeRoles = launched.flow === 'ouroboros';
  emit(night, {
    type: 'charter',
    title: 'A fast, strict CSV importer',
    mission: 'Make the invoice importer read any bank export correctly, then quickly. Correctness comes first.',
    criteria: threeRoles ? CRITERIA.map((criterion) => ({ ...criterion, met: false })) : [],
  });
  for (let n = 1; n <= iterations; n++) (threeRoles ? iterate : round)(night, n);

  const n = iterations + 1;
  if (ending === 'stopped') emit(night, { type: 'stopped', reason: 'user' });
  if (ending === 'paused') emit(night, { type: 'control', id: 'p', kind: 'pause' }, { type: 'paused' });
  if (ending === 'acting' || ending === 'waiting') emit(night, { type: 'iteration_started', n });
  if (ending === 'acting') startTurn(night, n, 'actor', CLAUDE, 1);
  if (ending === 'waiting') meetLimit(night, n);
  return night.lines;
}

function round(night, n) {
  emit(night, { type: 'iteration_started', n });
  turn(night, n, 'actor', CLAUDE);
  emit(night, { type: 'iteration_ended', n, outcome: 'kept', did: UNITS[(n - 1) % UNITS.length][0] });
}

function iterate(night, n) {
  const [did, file] = UNITS[(n - 1) % UNITS.length];
  const verdict = n % 11 === 3 ? 'reject' : n % 17 === 2 ? 'answer' : n % 23 === 4 ? 'done_rejected' : 'continue';
  const rejected = verdict === 'reject';
  emit(night, { type: 'iteration_started', n });
  if (n === 1) check(night, n, { baseline: true, passed: false, values: [938, 940, 951] });
  if (n % 40 === 4) night.now = meetLimit(night, n);
  turn(night, n, 'actor', n % 9 > 6 ? CODEX : CLAUDE, 2);
  if (n % 40 === 4) emit(night, { type: 'blocks', blocks: [] });
  const insertions = 20 + ((n * 37) % 160) + (n % 50 === 1 ? 600 : 0);
  const files = [file, file.replace('src/', 'test/')];
  const made = night.commit(n, Object.fromEntries(files.map((path) => [path, `// ${did} (${n})\n`])));
  const sizes = { fileCount: 2, insertions, deletions: (n * 13) % 50 };
  emit(night, {
    type: 'work',
    n,
    work: { ...made, files, ...sizes, product: true, productTree: `t${n}`, patchId: null },
  });
  if (!rejected) night.metric = Math.round((300 + (night.metric - 300) * 0.93) * 10) / 10;
  check(night, n, { baseline: false, passed: !rejected, values: [night.metric + (rejected ? 120 : 0)] });

  const met = { 1: [CRITERIA[0].id], 2: [CRITERIA[1].id], 40: [CRITERIA[2].id] }[n] ?? [];
  const doing = UNITS[n % UNITS.length][0].replace(/^(\w+)ed\b/, (_, stem) => `${stem}ing`);
  const answer = { verdict, did, doing, met, unmet: [], fix_first: '', question: '', ...words(verdict, file) };
  turn(night, n, 'critic', CODEX);
  emit(night, { type: 'judged', n, by: 'agent', answer });
  emit(night, {
    type: 'ruled',
    n,
    verdict,
    action: rejected ? 'revert' : 'keep',
    findings: rejected ? [{ kind: 'check_broken', check: 'tests' }] : [],
    reasons: rejected ? ['The check "tests" passed before, and now fails.'] : [],
    outcome: rejected ? 'reverted' : 'kept',
    alongWith: [],
    restore: rejected ? `git cherry-pick ${made.commit}` : null,
    criteria: met.map((id) => ({ id, met: true, evidence: answer.reason })),
    foldDue: false,
  });
  turn(night, n, 'scribe', CLAUDE);
  record(night, n, rejected ? `Dead end: ${did}` : did);
  emit(night, { type: 'iteration_ended', n });
}

function words(verdict, file) {
  const reply = 'Take the next open criterion, and show a test that fails without your change.';
  if (verdict === 'reject') return { reason: 'The cache is never emptied, so a second import sees stale rows.', reply };
  if (verdict === 'done_rejected') return { reason: 'Memory use was never measured on a large file.', reply };
  if (verdict === 'continue')
    return { reason: `I read ${file} and ran its tests: the change does what it says.`, reply };
  return {
    reason: 'The new tests cover quoted line breaks; the question policy settles the rest.',
    question: 'Should a row with too few columns be an error, or be padded with empty fields?',
    reply: 'Make it an error that names the line. Correctness comes first, and padding would hide a broken export.',
  };
}

function record(night, n, title) {
  const id = `r-${String(n + 1).padStart(4, '0')}`;
  night.unfolded.push(id);
  const fold = n % 3 === 0 ? { id: `f-${String(n / 3 + 1).padStart(4, '0')}`, folded: night.unfolded.splice(0) } : null;
  const summary = `The importer now streams its input and reads quoted fields correctly. A sample takes **${night.metric} ms**, down from 940.`;
  emit(night, { type: 'recorded', n, record: id, by: 'agent', title, summary, figures: [], fold });
}

function check(night, n, { baseline, passed, values }) {
  emit(night, { type: 'checking' });
  night.now += 14_000;
  const result = { status: passed ? 'passed' : 'failed', ms: 7000, output: passed ? '' : '2 of 41 tests failed' };
  const checks = [
    { id: 'tests', kind: 'check', name: 'tests', ...result },
    { id: CRITERIA[0].id, kind: 'criterion', name: CRITERIA[0].id, ...result },
  ];
  const metric = { id: 'bench', values, control: [], direction: null, best: null };
  emit(night, { type: 'checked', n, baseline, checks, metric });
}

/** Gives the time at which the wait ends. */
function meetLimit(night, n) {
  turn(night, n, 'actor', CLAUDE, 1, { ending: 'limit', detail: "You've hit your session limit" });
  const until = night.now + 47 * MINUTE;
  const block = { harness: 'claude', account: 'claude', scope: 'account', model: null, reason: 'limit' };
  emit(night, { type: 'blocks', blocks: [{ ...block, since: night.now, until, retryAt: until + 15_000 }] });
  emit(night, { type: 'waiting', until: until + 15_000, reason: 'limit' });
  return until + 15_000;
}

function startTurn(night, n, role, agent, call) {
  const id = `${night.launch}/${n}-${role}-${call}/1`;
  emit(night, { type: 'turn_started', n, id, role, agent, promptChars: 9000, resumes: null });
  return id;
}

function turn(night, n, role, agent, call = 1, end = { ending: 'ok', detail: '' }) {
  const id = startTurn(night, n, role, agent, call);
  const ms = Math.round({ actor: 6, critic: 1.5, scribe: 0.7 }[role] * MINUTE * (0.5 + ((n * 7) % 10) / 8));
  night.now += ms;
  const elapsed = night.now - night.startsAt;
  const window = (name, minutes, start, rise) => {
    const span = minutes * MINUTE;
    const fraction = Math.round((start + (rise * (elapsed % span)) / span) * 100) / 100;
    return { window: name, minutes, fraction, resetsAt: night.now - (elapsed % span) + span };
  };
  const usage = [window('5h', 300, 0.1, 0.85), window('weekly', 10_080, agent === CLAUDE ? 0.31 : 0.05, 0.65)];
  const sign = end.ending === 'ok' ? 'worked' : end.ending;
  const observation = { agent, at: night.now, sign, scope: 'account', resetsAt: null, usage };
  const spent = { outputTokens: Math.round(ms / 40), sessionOutputTokens: null, requests: 12, costUsd: null };
  emit(night, {
    type: 'turn_ended',
    n,
    id,
    ...end,
    ...spent,
    session: id,
    silent: false,
    ms,
    asleepMs: 0,
    observation,
  });
}

function emit(night, ...events) {
  for (const event of events) {
    night.now += 200;
    night.lines.push({ at: night.now, ...event });
  }
}
