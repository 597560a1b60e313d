// One turn of a scripted `claude -p`: sessions, running token totals and errors, in the real CLI's stream format.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { waitAtGate } from '../gate.mjs';

const [folder, ...args] = process.argv.slice(2);
const option = (name) => (args.includes(name) ? args[args.indexOf(name) + 1] : null);
const emit = (event) => fs.writeSync(1, `${JSON.stringify({ ...event, session_id: session })}\n`);

const resumed = option('--resume');
const session = resumed ?? randomUUID();
const sessionFile = join(folder, 'sessions', session);
const call = {
  role: process.env.OUROBOROS_ROLE,
  n: Number(process.env.OUROBOROS_ITERATION),
  model: option('--model'),
  effort: option('--effort'),
  prompt: fs.readFileSync(0, 'utf8'),
  ...{ session, resumed: resumed !== null, pid: process.pid, supervisor: process.ppid },
};
fs.appendFileSync(join(folder, 'calls.jsonl'), `${JSON.stringify(call)}\n`);

if (resumed && !fs.existsSync(sessionFile)) fail({ errors: [`No conversation found with session ID: ${session}`] });
const before = resumed ? Number(fs.readFileSync(sessionFile, 'utf8')) : 0;
const spent = { own: 0, subagents: 0, requests: 0 };
const total = () => before + spent.own + spent.subagents;
fs.writeFileSync(sessionFile, String(total()));
emit({ type: 'system', subtype: 'init' });

const turn = {
  ...call,
  fs,
  /** One model request. A turn that makes none makes one of 100 tokens. */
  request(tokens, { subagent = false } = {}) {
    spent[subagent ? 'subagents' : 'own'] += tokens;
    fs.writeFileSync(sessionFile, String(total()));
    const message = { id: `msg_${++spent.requests}`, content: [] };
    emit({ type: 'assistant', message, parent_tool_use_id: subagent ? 'toolu_1' : null });
    emit({ type: 'stream_event', event: { type: 'message_delta', usage: { output_tokens: tokens } } });
  },
  callTool(name, input) {
    emit({
      type: 'assistant',
      message: { id: 'msg_tool', content: [{ type: 'tool_use', id: 'toolu_2', name, input }] },
    });
  },
  gate: (gate) => waitAtGate(folder, gate),
  hitLimit: () =>
    fail({ api_error_status: 429, api_error: 'usage_limit_reached', result: 'Try again in 3 hours.', ...figures() }),
  refuse: (result) => fail({ api_error_status: 400, result, ...figures() }),
  runOutOfContext: () => fail({ terminal_reason: 'prompt_too_long', result: 'Prompt is too long', ...figures() }),
};

const { script } = await import(pathToFileURL(join(folder, 'script.mjs')));
const answer = (await script(turn)) ?? `Did round ${call.n}.`;
if (spent.requests === 0) turn.request(100);
emit({ type: 'result', is_error: false, result: answer, ...figures() });

/** As in the releases that give only the session's totals: `usage` is the turn's, and leaves subagents out. */
function figures() {
  const modelUsage = spent.requests > 0 ? { model: { outputTokens: total() } } : {};
  return { usage: { output_tokens: spent.own }, modelUsage, total_cost_usd: total() / 1e5 };
}

function fail(fields) {
  emit({ type: 'result', is_error: true, ...fields });
  process.exit(1);
}
