import { EXHAUSTION_POLICIES, type Exhaustion } from '../../core/charter/charter.ts';
import { isPlaceholder } from '../../core/charter/placeholder.ts';
import { type CharterAnswers, renderCharter } from '../../core/charter/template.ts';
import { bareName } from '../../core/config/spelling.ts';
import { TWO_TURN_SAVING } from '../../core/config/template.ts';
import { UsageError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { say, styled } from '../terminal/output.ts';
import type { Prompts } from './prompts.ts';
import { type SectionName, sectionSource, sectionText, withSection } from './revise.ts';

const BLANK: CharterAnswers = {
  ...{ name: '', mission: '', criteria: [], ladder: '', constraints: '', questionPolicy: '', qualityBar: '' },
  exhaustion: 'creative',
};

const LISTS = [
  ['Horizon ladder', 'ladder', 'Where should the agents look for work, nearest first?'],
  ['Constraints', 'constraints', 'What must never happen?'],
  ['Question policy', 'questionPolicy', 'Nobody will wake you. By what rules should questions be decided?'],
  ['Quality bar', 'qualityBar', 'What must every change live up to?'],
] as const;

/** The interview without an agent. It revises a charter, or the template: an empty answer keeps what is there. */
export async function askForCharter(prompts: Prompts, start: string, file: string): Promise<string> {
  let charter = start;
  const showCurrent = (name: SectionName): string => {
    const text = sectionText(charter, name, file);
    if (text === '' || isPlaceholder(text)) return '';
    if (!prompts.hasEnded()) say(styled('dim', `\n${name}, unless you give another:\n${text}`));
    return text;
  };
  // Uses `renderCharter`, so that no answer can become a heading or a criterion.
  const rendered = (name: SectionName, answers: Partial<CharterAnswers>): string =>
    sectionSource(renderCharter({ ...BLANK, ...answers }), name, file);
  const set = (name: SectionName, body: string): void => {
    charter = withSection(charter, name, body, file);
  };

  const mission = await askMission(prompts, showCurrent('Mission') !== '');
  if (mission) set('Mission', rendered('Mission', { mission }));
  const title = renderCharter({ ...BLANK, name: oneLine(sectionText(charter, 'Mission', file), 60) }).split('\n')[0];
  charter = charter.replace(/^# Goal: <fill in\b.*/m, () => title ?? '');

  const old = filledCriteria(charter, file);
  if (old && !prompts.hasEnded()) say(styled('dim', `\nDone criteria:\n${old}`));
  const kept = old && !/^n/i.test(await prompts.line('Keep these criteria? [Y/n]')) ? old : '';
  const added = rendered('Done criteria', { criteria: await askCriteria(prompts) });
  if (added || kept !== sectionSource(charter, 'Done criteria', file))
    set('Done criteria', [kept, inStyleOf(kept, added)].filter(Boolean).join('\n'));

  for (const [name, key, question] of LISTS) {
    showCurrent(name);
    const items = (await prompts.list(question)).map((item) => `- ${item.replace(/^[-*+] +/, '')}`);
    if (items.length > 0) set(name, rendered(name, { [key]: items.join('\n') }));
  }
  showCurrent('Exhaustion policy');
  const exhaustion = await askExhaustion(prompts);
  if (exhaustion) set('Exhaustion policy', exhaustion);
  return charter;
}

/** `undefined` when there was no one left to ask. */
export async function askForTwoTurns(prompts: Prompts): Promise<boolean | undefined> {
  const answer = await prompts.line(`${TWO_TURN_SAVING} Should it? [y/N]`);
  return prompts.hasEnded() ? undefined : /^y/i.test(answer);
}

async function askMission(prompts: Prompts, hasOne: boolean): Promise<string> {
  for (;;) {
    const mission = await prompts.line('What should be true when you come back, and why? Most important first.');
    if (mission ? !isPlaceholder(mission) : hasOne) return mission;
    if (prompts.hasEnded()) {
      throw new UsageError(
        'The input ended before a mission was given, so nothing was written. Run "ouroboros design" in a terminal, or fill in the template of "ouroboros init".',
      );
    }
  }
}

async function askCriteria(prompts: Prompts): Promise<CharterAnswers['criteria']> {
  const criteria: CharterAnswers['criteria'] = [];
  let question = 'A statement that is true once the work is done, such as "A 10 MB file parses in under 1 s".';
  for (; ; question = 'Another criterion?') {
    const text = await prompts.line(`${question} An empty line ends.`);
    if (!text) return criteria;
    const check = await prompts.line('A command that exits 0 exactly when it holds? With none, the critic judges.');
    criteria.push({ text, check: check.replace(/^`([^`]*)`$/, '$1') || null });
  }
}

async function askExhaustion(prompts: Prompts): Promise<Exhaustion | undefined> {
  for (;;) {
    const answer = await prompts.line(
      'Once every criterion is met: creative (find more work), maintain (keep things healthy) or report_done (rest)?',
    );
    const policy = EXHAUSTION_POLICIES.find((name) => bareName(name).startsWith(bareName(answer) || '?'));
    if (!answer || policy) return policy;
  }
}

/** The criteria as written, without template placeholders. */
function filledCriteria(charter: string, file: string): string {
  const lines = sectionSource(charter, 'Done criteria', file).split('\n');
  const text = lines.filter((line) => !isPlaceholder(line)).join('\n');
  return /^none\W*$/i.test(text) ? '' : text;
}

/** One box among plain bullets would make it the only criterion. */
function inStyleOf(kept: string, added: string): string {
  return kept === '' || /\[[ xX]?\]/.test(kept) ? added : added.replace(/^- \[ \] /gm, '- ');
}
