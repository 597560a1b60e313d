import type { Charter } from '../../core/charter/charter.ts';
import type { Config } from '../../core/config/schema.ts';
import { fenced } from '../../core/fence.ts';
import type { RunView } from '../../core/journal/view.ts';
import { formatBytes } from '../../core/text.ts';

type Part = string | null | undefined | false;

/** In characters. They keep a prompt the same size however long the run. */
export const BUDGET = {
  memory: 16_000,
  frontier: 8000,
  report: 8000,
  criticDiff: 60_000,
  scribeDiff: 24_000,
  checks: 12_000,
  steering: 16_000,
  feedback: 24_000,
};

export const EXHAUSTION: Record<Charter['exhaustion'], string> = {
  creative:
    'Go on up the horizon ladder: take the nearest rung that is not finished, short-term before medium-term before long-term. Past the top, choose what would most serve the mission. Keep every criterion true.',
  maintain:
    'Add no features. Keep every criterion true: find and fix real bugs, and strengthen weak tests. If nothing is worth changing, change nothing.',
  report_done:
    'Start no new work. Check afresh that every criterion still holds, mend any that does not, and otherwise change nothing and report the evidence.',
};

/** Put what changes least first, so that prompt caches hit. */
export function compose(...parts: Part[]): string {
  return `${paragraphs(...parts.map((part) => (part || '').trim()))}\n`;
}

/** An empty section is left out. */
export function section(heading: string, ...parts: Part[]): string {
  const body = paragraphs(...parts).trim();
  return body && `# ${heading}\n\n${body}`;
}

export function paragraphs(...parts: Part[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export function bullets(items: Part[]): string {
  return items.flatMap((item) => (item ? `- ${item.replaceAll('\n', '\n  ')}` : [])).join('\n');
}

/** Fences text that others wrote, so that its headings cannot pass for the prompt's own. */
export function quoted(text: string): string {
  return fenced(text.trim());
}

/** What the user, and then the loop, changed in the checkout since iteration `from` began. */
export function checkoutNotices({ notices }: RunView, from: number, aboutOwner?: Part): string {
  const recent = (...kinds: string[]): string => {
    const texts = notices.slice(-50).flatMap(({ n, kind, text }) => (n >= from && kinds.includes(kind) ? text : []));
    return bullets([...new Set(texts)].slice(-10));
  };
  const byOwner = recent('person_edit');
  return paragraphs(
    section("The owner's own edits", byOwner, byOwner && aboutOwner),
    section(
      'What the loop did in the checkout',
      recent('restored', 'charter_edit', 'undone', 'repaired', 'left_out', 'moved', 'merged'),
    ),
  );
}

/** The section that asks a role to answer again. */
export function retrySection(problems: string[]): string {
  return section(
    'Your last answer could not be used',
    bullets(problems),
    problems.length > 0 && 'Answer again, and end with the one JSON object that is described above.',
  );
}

/** What the loop enforces by itself. The critic needs it too, or it would ask for work that cannot be kept. */
export function enforcedRules({ checks, metric, protect, git, memory_max }: Config): Part[] {
  const better = metric?.goal === 'min' ? 'lower' : 'higher';
  return [
    checks.length > 0 && `A change must not break ${checks.map(({ run }) => `\`${run}\``).join(' or ')}.`,
    metric &&
      `The metric is \`${metric.run}\`, and ${better} is better. A change that ${metric.require_gain ? 'does not improve it beyond its noise is rejected, whatever else it does' : 'makes it worse is rejected'}.`,
    protect.length > 0 && `Changes to these paths are undone: ${protect.join(', ')}`,
    memory_max !== null &&
      `A turn or a check is ended once its processes hold more than ${formatBytes(memory_max)} of memory.`,
    !git.revert_on_reject &&
      'In this run a rejected change is not reverted. It stays in the tree, to be fixed forward.',
  ];
}
