import type { TurnRequest, TurnSite } from '../../../process/turn.ts';
import { amount, type Fields, fields, list, string } from '../stream/fields.ts';
import type { TurnState } from '../stream/turn-state.ts';
import { keepAnswer } from '../stream/turn-state.ts';
import { mergeLimits } from '../usage/limit-status.ts';
import { openaiLimits } from '../usage/openai.ts';
import { findRollout, followRollout, subagentRollouts } from './rollout.ts';
import { turnHome } from './save-settings.ts';

export interface Meter {
  /** Updates the turn's tokens, requests and limits from the main thread's rollout. */
  update(): void;
  /** The same, with the subagents' tokens and requests added. */
  close(now: number): void;
}

export function openMeter(state: TurnState, request: TurnRequest, site: TurnSite): Meter {
  const home = site.sandboxHome ?? turnHome(request, site);
  // A resumed thread's rollout also holds its earlier turns.
  const since = request.resume ? Date.now() : 0;
  let lastMessage = '';
  const follow = (file: string): (() => void) =>
    followRollout(file, (record) => {
      if (!(Date.parse(string(record.timestamp)) >= since)) return;
      onRecord(state, record, file);
      // Only the rollout shows that a Stop hook made the agent go on.
      const { item, thread_id: thread } = fields(record.payload);
      const { type, content } = thread === state.session ? fields(item) : {};
      if (type === 'AgentMessage')
        lastMessage = list(content)
          .map((part) => string(fields(part).text))
          .join('');
      if (type === 'HookPrompt') keepAnswer(state, Buffer.from(lastMessage, 'latin1').toString());
    });
  let readMain: (() => void) | undefined;
  let closed = false;
  const update = (): void => {
    const file = !readMain && state.session ? findRollout(home, state.session) : undefined;
    if (file) readMain = follow(file);
    readMain?.();
  };
  return {
    update,
    close(now) {
      update();
      if (closed || !state.session) return;
      closed = true;
      for (const file of subagentRollouts(home, state.session, since, now)) follow(file)();
    },
  };
}

function onRecord(state: TurnState, record: Fields, file: string): void {
  const payload = fields(record.payload);
  const isMain = file.endsWith(`${state.session}.jsonl`);
  if (isMain && payload.rate_limits)
    state.limits = mergeLimits(state.limits, openaiLimits(fields(payload.rate_limits)));
  // A subagent's rollout may start with a copy of its parent's.
  if (record.type !== 'token_usage_record' || !file.endsWith(`${string(payload.thread_id)}.jsonl`)) return;
  state.requests++;
  state.outputTokens += amount(fields(payload.usage).output_tokens) ?? 0;
  if (isMain) state.sessionOutputTokens = amount(fields(payload.thread_token_usage).output_tokens);
}
