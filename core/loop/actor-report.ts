import { oneLine } from '../text.ts';

const FIELD = /^[\s>*_#-]*(subject|changed|evidence|not done|gave up|machine|fixes|question|next)[*_]*:[*_]*[ \t]*/i;
const NOTHING = /^[\s(*_`"]*(none( asked)?|null|nothing|no|n\/a|-|—|no questions?( (was )?asked)?)[\s.)*_`"]*$/i;

/** The commit subject in an actor's report, if it has a usable one. */
export function subjectOf(report: string): string | null {
  const stated = field(report, 'subject');
  const line = (stated ?? report.trim().split('\n', 1)[0] ?? '')
    .replace(FIELD, '')
    .replace(/^[\s#*`"]+|[\s*`".]+$/g, '');
  const saysWhatChanged =
    stated || (line.split(/\s+/).length >= 2 && !line.endsWith('?') && !line.endsWith(':') && !saysDone(line));
  return saysWhatChanged && /^[^{[]/.test(line) ? oneLine(line, 72) : null;
}

/** The question that a report asks, in its `question` field or its last lines. */
export function questionOf(report: string): string | null {
  const closing = report.trim().split('\n').slice(-3);
  return field(report, 'question') ?? closing.findLast((line) => /\?[\s*_"]*$/.test(line))?.trim() ?? null;
}

/** The approaches that a report gives up. */
export function abandonedIn(report: string): string[] {
  return fields(report, 'gave up');
}

/** A report's facts about the machine. One with no topic is its own, so that it replaces no other. */
export function machineFactsIn(report: string): [topic: string, fact: string][] {
  return fields(report, 'machine').map((line) => {
    const [, topic, fact] = /^(?:topic: )?([^:]{1,40}): +(\S.*)$/.exec(line) ?? [];
    return topic && fact ? [topic, fact] : [line.split(/\s+/, 4).join(' '), line];
  });
}

/** The records whose fix a report says it has finished. */
export function fixedIn(report: string): string[] {
  return field(report, 'fixes')?.match(/\br-\d{4,}\b/g) ?? [];
}

export function saysDone(report: string): boolean {
  return /^\W*(all )?(done|complete|finished)\W*$|\b(all|everything|goal|task|work|criteria)\b[^.\n]{0,30}\b(done|completed?|finished|met)\b|\bnothing (left|more) to do\b|\bI(?: am|'m) (done|finished)\b/im.test(
    report.replace(/^.*\bnot\b.*$/gim, ''),
  );
}

/** Whether it is a filler such as "none" or "n/a". */
export function isFiller(value: string): boolean {
  return NOTHING.test(value);
}

function field(report: string, name: string): string | null {
  return fields(report, name).at(-1) ?? null;
}

function fields(report: string, name: string): string[] {
  return report
    .split('\n')
    .filter((line) => FIELD.exec(line)?.[1]?.toLowerCase() === name)
    .map((line) => line.replace(FIELD, '').trim())
    .filter((value) => value && !isFiller(value));
}
