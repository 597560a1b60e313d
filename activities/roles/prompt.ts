import type { Charter } from '../../core/charter/charter.ts';
import type { Config } from '../../core/config/schema.ts';
import { fenced } from '../../core/fence.ts';
import type { RunView } from '../../core/journal/view.ts';
import { oneLine } from '../../core/text.ts';

type Part = string | null | undefined | false;

/** In characters. They keep a prompt the same size however long the run. */
export const BUDGET = {
  memory: 16_000,
  frontier: 8000,
  report: 8000,
  criticDiff: 60_000,
  scribeDiff: 24_000,
  checks: 12_000,
};

export const EXHAUSTION: Record<Charter['exhaustion'], string> = {
  creative:
    'Go on up the horizon ladder: take the nearest rung that is not finished, short-term before medium-term before long-term. Past the top, choose what would most serve the mission. Keep every criterion true.',
  maintain:
    'Add no features. Keep every criterion true: find and fix real bugs, and strengthen weak tests. If nothing is worth changing, change nothing.',
  report_done:
    'Start no new work. Check afresh that every criterion still holds, mend any that does not, and otherwise change nothing and report the evidence.',
};

/** The instructions and the charter come first: they do not change, so prompt caches hit. */
export function compose(instructions: string, charter: Charter, ...sections: Part[]): string {
  return `${paragraphs(instructions.trim(), section('The charter', quoted(charter.text)), ...sections)}\n`;
}

/** An empty section is left out. */
export function section(heading: string, ...parts: Part[]): string {
  const body = paragraphs(...parts);
  return body && `# ${heading}\n\n${body}`;
}

export function paragraphs(...parts: Part[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export function bullets(items: string[]): string {
  return items.map((item) => `- ${item.replaceAll('\n', '\n  ')}`).join('\n');
}

/** Fences text that others wrote, so that its headings cannot pass for the prompt's own. */
export function quoted(text: string): string {
  return fenced(text.trim());
}

export function criteriaSection({ criteria }: RunView): string {
  const lines = criteria.map(
    ({ id, text, met, checked }) =>
      `${id} (${met ? 'met' : 'open'}${checked ? ', decided by its check' : ''}): ${oneLine(text, 200)}`,
  );
  return section('The done criteria, as this iteration began', bullets(lines));
}

/** Explains the loop's own recent changes to the checkout, which would confuse an agent. */
export function checkoutNotices({ notices }: RunView, from: number): string {
  const kinds = ['person_edit', 'restored', 'charter_edit', 'undone', 'repaired', 'left_out', 'moved'];
  const recent = notices.slice(-50).filter(({ n, kind }) => n >= from && kinds.includes(kind));
  return section('What the loop did in the checkout', bullets([...new Set(recent.map(({ text }) => text))].slice(-10)));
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
export function enforcedRules({ checks, metric, protect, git }: Config): string {
  const better = metric?.goal === 'min' ? 'lower' : 'higher';
  const lines = [
    ...checks.map(
      ({ run }) =>
        `The loop runs \`${run}\` after the turn. If it passed before and fails now, the change is rejected.`,
    ),
    metric &&
      `The loop measures \`${metric.run}\`, where ${better} is better. A change that ${metric.require_gain ? 'does not improve it by more than its noise is rejected, whatever else it does' : 'makes it worse is rejected'}.`,
    protect.length > 0 && `Changes to these paths are undone: ${protect.join(', ')}`,
    !git.revert_on_reject &&
      'In this run a rejected change is not reverted. It stays in the tree, to be fixed forward.',
  ];
  return bullets(lines.filter((line) => typeof line === 'string'));
}
