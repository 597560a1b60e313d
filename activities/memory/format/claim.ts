import { ROOT } from '../layout.ts';
import { formatNode, type Node, parseNode } from './front-matter.ts';
import { formatSections, splitAt } from './prose.ts';

export const STATUSES = ['open', 'working', 'broken', 'blocked', 'superseded'] as const;
export type Status = (typeof STATUSES)[number];

interface Citation {
  record: string;
  why: string;
}

export interface Claim extends Omit<Node, 'body'> {
  /** `null` for a component, and for a damaged claim whose `statusText` is none of the statuses. */
  status: Status | null;
  statusText: string;
  seq: number;
  current: string;
  negative: string;
  evidence: Citation[];
}

export const MENTION = /\[rec:\s*(r-\d{4,})\s*\]/g;

const EMPTY = { current: '_(nothing yet)_', negative: '_(none recorded)_', evidence: '_(none yet)_' };

export function parseClaim(text: string, id: string): Claim {
  const { node, field } = parseNode(text, id, 'state');
  const { body, ...rest } = node;
  const [written, evidence] = splitAt(body, 'Evidence');
  const [first, negative] = splitAt(written, 'Negative knowledge');
  const current = first.replace(/^\s*## Current\n/, '').trim();
  const statusText = field('status').replace(/^(?:null|~)$/, '');
  return {
    ...rest,
    status: STATUSES.find((status) => status === statusText) ?? null,
    statusText,
    seq: Number(field('seq')) || 0,
    current: current === EMPTY.current ? '' : current,
    negative: negative.trim() === EMPTY.negative ? '' : negative.trim(),
    evidence: [...evidence.matchAll(/^-[ \t]*`?(r-\d{4,})`?[ \t]*(?:—(.*))?$/gm)].map(([, record = '', why = '']) => ({
      record,
      why: why.trim(),
    })),
  };
}

export function formatClaim(claim: Claim): string {
  const { id, title, status, parents, seq } = claim;
  const evidence = claim.evidence.map(({ record, why }) => (why ? `- ${record} — ${why}` : `- ${record}`));
  const body = formatSections({
    Current: claim.current || EMPTY.current,
    'Negative knowledge': claim.negative || EMPTY.negative,
    Evidence: evidence.join('\n') || EMPTY.evidence,
  });
  return formatNode({ id, kind: 'state', title, status, parents, seq, node_id: claim.nodeId }, body);
}

export function isComponent(claim: Claim): boolean {
  return !claim.status && !claim.statusText && claim.parents.includes(ROOT);
}

export function isFrontier({ status }: Claim): boolean {
  return status === 'broken' || status === 'blocked' || status === 'open';
}

/** The records a claim rests on: its evidence, then those it mentions. */
export function citesOf({ current, negative, evidence }: Claim): string[] {
  const texts = [current, negative, ...evidence.map(({ why }) => why)];
  return [...new Set([...evidence.map(({ record }) => record), ...texts.flatMap(mentionsIn)])];
}

export function mentionsIn(text: string): string[] {
  return [...text.matchAll(MENTION)].map(([, record = '']) => record);
}
