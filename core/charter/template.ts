import { unixText, visibleText } from '../config/clean-text.ts';
import { fenced } from '../fence.ts';
import type { Exhaustion } from './charter.ts';
import template from './template.md';

/** The charter that `init` writes. `parseCharter` refuses it until its blanks are filled in. */
export const CHARTER_TEMPLATE: string = template;

/** For a charter that the loop writes itself. */
export const USUAL_QUESTION_POLICY = [
  '- Take the plainest reading of the goal, and say what was assumed.',
  '- Choose the option that is easiest to undo, then the one that follows what the repository already does.',
].join('\n');
export const USUAL_QUALITY_BAR = [
  '- New behaviour comes with a test, and the existing tests still pass.',
  '- No test is weakened, skipped or deleted to get a pass.',
].join('\n');

/** The answers of an interview. Each text is Markdown, and may be empty but for the mission. */
export interface CharterAnswers {
  name: string;
  mission: string;
  criteria: { text: string; check: string | null; timeout?: number | null }[];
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

function criterion({ text, check, timeout }: CharterAnswers['criteria'][number]): string {
  const item = `- [ ] ${inline(text)}`;
  const command = visibleText(unixText(check ?? '')).trim();
  if (command === '') return item;
  const limit = timeout ? `\n  - timeout: ${timeout / 1000}s` : '';
  if (!/[`\n\u2028\u2029]/.test(command)) return `${item}\n  - check: \`${command}\`${limit}`;
  return `${item}\n  - check:\n    ${fenced(command).replaceAll('\n', '\n    ')}${limit}`;
}

export function inline(text: string): string {
  return visibleText(unixText(text)).replace(/\s+/g, ' ').trim().replaceAll('<!--', '\\<!--');
}

/** Fences text that could be read as charter structure. `prose` removes the fence. */
function fenceIfNeeded(markdown: string): string {
  const text = visibleText(unixText(markdown)).trim();
  return /^[^\S\n]*(#|--|==|<<<<)|```|~~~|<!--/m.test(text) ? fenced(text) : text;
}
