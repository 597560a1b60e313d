import { fileURLToPath } from 'node:url';

/** In this order, evenly spaced. Those that can end a loop come last, so that a loop they end has done the most. */
const MISHAPS = ['question', 'false done', 'broken', 'limit', '429', 'hang', 'kill'];

/** How much longer the night is than a perfect loop needs. */
const SLACK = 1.5;

export const CHECK = 'sh test.sh';

const AGENT = fileURLToPath(new URL('claude.mjs', import.meta.url));
const PROJECT = { 'test.sh': '! grep -rq broken changes\n', 'changes/.keep': '' };

/** The one night that every loop gets. `mishaps` is keyed by the number of the working turn that it befalls. */
export function nightScript(quick) {
  const [changes, turnMs, limitMs] = quick ? [8, 2000, 6000] : [20, 5000, 15_000];
  const timeoutMs = turnMs + 5000;
  // Every mishap but the kill costs a turn that lands nothing.
  const turns = changes + MISHAPS.length - 1;
  const turnOf = (at) => Math.round(((at + 1) * turns) / (MISHAPS.length + 1));
  const mishaps = Object.fromEntries(MISHAPS.map((name, at) => [turnOf(at), name]));
  // The question, the false "done" and the broken change take a whole turn each.
  const perfectMs = (changes + 3) * turnMs + limitMs + timeoutMs;
  const tasks = Array.from({ length: changes }, (_, at) => `Write change ${at + 1}`);
  const times = { turnMs, reviewMs: turnMs / 10, limitMs, timeoutMs, perfectMs, budgetMs: SLACK * perfectMs };
  return { agent: AGENT, project: PROJECT, tasks, mishaps, ...times };
}
