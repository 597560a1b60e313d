// What passes between the host and the process that runs a user's flow.

import * as z from 'zod/mini';
import type { Answer, Round, ShellResult } from './api.ts';

/** A flow's code: the text of its file and of its relative imports, by the URLs that they were read from. */
export const flowSourceSchema = z.object({ entry: z.string(), files: z.record(z.string(), z.string()) });
export type FlowSource = z.infer<typeof flowSourceSchema>;

export const settingValuesSchema = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]));
export type SettingValues = z.infer<typeof settingValuesSchema>;

export const flowCallSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('ask'),
    prompt: z.string(),
    agent: z.optional(z.string()),
    session: z.optional(z.string()),
    readOnly: z.boolean(),
  }),
  z.object({ kind: z.literal('sh'), command: z.string(), timeoutMs: z.optional(z.number()) }),
]);
export type FlowCall = z.infer<typeof flowCallSchema>;
export type CallResult = Omit<Answer, 'value'> | ShellResult;

export interface RoundInput extends Pick<Round, 'n' | 'task' | 'settings' | 'state'> {
  /** The names that `ask` may use. */
  agents: string[];
  /** The calls that the round has made so far. */
  calls: { digest: string; result: CallResult }[];
}

/** With no round, the flow is only loaded and described. */
export interface RunnerInput {
  source: FlowSource;
  round: RoundInput | null;
}

const failureSchema = z.object({
  kind: z.literal('failed'),
  problem: z.string(),
  at: z.optional(z.object({ url: z.string(), line: z.number() })),
  /** The key of the default export that is at fault. */
  key: z.optional(z.string()),
  /** The round ended because its agent's turns failed. */
  agentFailed: z.optional(z.boolean()),
});
export type FlowFailure = z.infer<typeof failureSchema>;

const descriptionSchema = z.object({
  kind: z.literal('loaded'),
  summary: z.string(),
  agents: z.array(z.string()),
  settings: settingValuesSchema,
});
export type FlowDescription = z.infer<typeof descriptionSchema>;

export const runnerOutputSchema = z.discriminatedUnion('kind', [
  descriptionSchema,
  z.object({ kind: z.literal('call'), digest: z.string(), call: flowCallSchema }),
  z.object({ kind: z.literal('returned'), done: z.boolean(), state: z.optional(z.unknown()) }),
  failureSchema,
]);
export type RunnerOutput = z.infer<typeof runnerOutputSchema>;
