import { unixText, visibleText } from '../config/clean-text.ts';
import { UsageError } from '../errors.ts';
import { fenced } from '../fence.ts';
import { oneLine } from '../text.ts';
import type { Exhaustion } from './charter.ts';
import { isPlaceholder } from './placeholder.ts';
import template from './template.md';

/** The charter that `init` writes. `parseCharter` refuses it until its blanks are filled in. */
export const CHARTER_TEMPLATE: string = template;

/** The answers of an interview. Each text is Markdown, and may be empty but for the mission. */
export interface CharterAnswers {
  name: string;
  mission: string;
  criteria: { text: string; check: string | null }[];
  ladder: string;
  constraints: string;
  questionPolicy: string;
  exhaustion: Exhaustion;
  qualityBar: string;
}

/** A charter in which no answer, whatever it holds, can turn into a heading, a criterion or a check. */
export function renderCharter(answers: CharterAnswers): string {
  const sections = {
    Mission: fenceIfNeeded(answers.mission),
    'Done criteria': answers.criteria.map(criterion).join('\n'),
    'Horizon ladder': fenceIfNeeded(answers.ladder),
    Constraints: fenceIfNeeded(answers.constraints),
    'Question policy': fenceIfNeeded(answers.questionPolicy),
    'Exhaustion policy': answers.exhaustion,
    'Quality bar': fenceIfNeeded(answers.qualityBar),
  };
  const parts = Object.entries(sections).flatMap(([heading, body]) => [`## ${heading}`, body]);
  return `${[`# Goal: ${inline(answers.name)}`, ...parts].filter(Boolean).join('\n\n')}\n`;
}

/** The charter of `ouroboros run "GOAL"`: the goal is the mission and its one criterion. */
export function charterForGoal(goal: string): string {
  if (inline(goal) === '' || isPlaceholder(inline(goal))) {
    throw new UsageError('The goal says nothing yet. Say what you want, as in: ouroboros run "make the tests pass".');
  }
  return renderCharter({
    name: oneLine(goal, 60),
    mission: goal,
    criteria: [{ text: goal, check: null }],
    ladder: '- **short-term:** the smallest step towards the goal.\n- **medium-term:** evidence that the goal is met.',
    constraints: '- Change only what the goal needs.\n- Do not push, publish or deploy anything.',
    questionPolicy: [
      '- Take the plainest reading of the goal, and say what was assumed.',
      '- Choose the option that is easiest to undo, then the one that follows what the repository already does.',
    ].join('\n'),
    exhaustion: 'report_done',
    qualityBar: [
      '- New behaviour comes with a test, and the existing tests still pass.',
      '- No test is weakened, skipped or deleted to get a pass.',
    ].join('\n'),
  });
}

function criterion({ text, check }: CharterAnswers['criteria'][number]): string {
  const item = `- [ ] ${inline(text)}`;
  const command = visibleText(unixText(check ?? '')).trim();
  if (command === '') return item;
  if (!/[`\n\u2028\u2029]/.test(command)) return `${item}\n  - check: \`${command}\``;
  return `${item}\n  - check:\n    ${fenced(command).replaceAll('\n', '\n    ')}`;
}

function inline(text: string): string {
  return visibleText(unixText(text)).replace(/\s+/g, ' ').trim().replaceAll('<!--', '\\<!--');
}

/** Fences text that could be read as charter structure. `prose` removes the fence. */
function fenceIfNeeded(markdown: string): string {
  const text = visibleText(unixText(markdown)).trim();
  return /^[^\S\n]*(#|--|==|<<<<)|```|~~~|<!--/m.test(text) ? fenced(text) : text;
}
