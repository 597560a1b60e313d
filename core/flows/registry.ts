import { UsageError } from '../errors.ts';
import { oneLine } from '../text.ts';
import * as all from './all.ts';
import type { OneAgentFlow } from './flow.ts';

export const FLOWS: ReadonlyMap<string, OneAgentFlow> = new Map(Object.entries(all));

export const FLOW_CHOICES = `Choose one of: ${[...FLOWS.keys()].join(', ')}, or give the path of your own.`;

/** A flow's own name, from one that may carry the prefix `official/`. */
export function flowName(typed: string): string {
  return typed.trim().replace(/^official\//, '');
}

export function flowNamed(name: string): OneAgentFlow {
  const flow = FLOWS.get(name);
  if (!flow) throw new UsageError(`Unknown flow "${oneLine(name, 60)}". ${FLOW_CHOICES}`);
  return flow;
}
