import type { TurnRequest, TurnSite } from '../../../process/turn.ts';
import { amount, type Fields, fields, string } from '../stream/fields.ts';
import type { Tally } from '../stream/tally.ts';
import { withReading } from '../usage/gauge.ts';
import { openaiGauge } from '../usage/openai.ts';
import { codexHome } from './login.ts';
import { findRollout, followRollout, subagentRollouts } from './rollout.ts';

export interface Meter {
  /** Brings the tally's tokens, requests and gauge up to date with the thread's own rollout. */
  update(): void;
  /** The same, with the subagents' tokens and requests added. */
  close(now: number): void;
}

export function openMeter(tally: Tally, request: TurnRequest, site: TurnSite): Meter {
  const home = codexHome(site.env);
  // A resumed thread's rollout also holds its earlier turns.
  const since = request.resume ? Date.now() : 0;
  const follow = (file: string): (() => void) =>
    followRollout(file, (record) => {
      if (Date.parse(string(record.timestamp)) >= since) onRecord(tally, record, file);
    });
  let readOwn: (() => void) | undefined;
  let closed = false;
  const update = (): void => {
    const file = !readOwn && tally.session ? findRollout(home, tally.session) : undefined;
    if (file) readOwn = follow(file);
    readOwn?.();
  };
  return {
    update,
    close(now) {
      update();
      if (closed || !tally.session) return;
      closed = true;
      for (const file of subagentRollouts(home, tally.session, since, now)) follow(file)();
    },
  };
}

function onRecord(tally: Tally, record: Fields, file: string): void {
  const payload = fields(record.payload);
  const isOwn = file.endsWith(`${tally.session}.jsonl`);
  if (isOwn && payload.rate_limits) tally.gauge = withReading(tally.gauge, openaiGauge(fields(payload.rate_limits)));
  // A subagent's rollout may start with a copy of its parent's.
  if (record.type !== 'token_usage_record' || !file.endsWith(`${string(payload.thread_id)}.jsonl`)) return;
  tally.requests++;
  tally.outputTokens += amount(fields(payload.usage).output_tokens) ?? 0;
  if (isOwn) tally.sessionOutputTokens = amount(fields(payload.thread_token_usage).output_tokens);
}
