import { fileURLToPath } from 'node:url';

const AGENT = fileURLToPath(new URL('claude.mjs', import.meta.url));

const PROJECT = {
  'test.sh': `! grep -rq broken changes && ! grep -q '^<<<<<<<' registry && test -z "$(cat ports/* | sort | uniq -d)"\n`,
  'changes/.keep': '',
  registry: 'first\n',
  'ports/base': '8000\n',
};

/**
 * The one backlog that every loop gets. Each pair are neighbours that start together: those in `conflicting` add a last
 * line to the same file, and those in `clashing` each take the first free port. `broken` is wrong at its first try.
 */
export function backlogScript(quick) {
  const [count, turnMs, limitMs] = quick ? [8, 2000, 4000] : [24, 5000, 15_000];
  return {
    agent: AGENT,
    project: PROJECT,
    tasks: Array.from({ length: count }, (_, at) => `Write change ${at + 1}`),
    conflicting: [1, 2],
    broken: 4,
    clashing: [5, 6],
    mishaps: { [count / 2 + 1]: 'limit', [(count * 3) / 4 + 1]: 'kill' },
    parallel: 4,
    turnMs,
    reviewMs: turnMs / 10,
    limitMs,
    timeoutMs: turnMs + 5000,
    budgetMs: 2 * (count * turnMs + limitMs),
  };
}
