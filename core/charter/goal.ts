// The charter of `ouroboros run GOAL`.
import { stripPasteArtifacts, unixText } from '../config/clean-text.ts';
import { UsageError } from '../errors.ts';
import { oneLine } from '../text.ts';
import { readBoxes } from './criteria.ts';
import { shortHash } from './ids.ts';
import { markerOf } from './items.ts';
import { type Line, lineAt, readLines } from './lines.ts';
import { isPlaceholder } from './placeholder.ts';
import { readHeadings } from './sections.ts';
import { type CharterAnswers, inline, renderCharter, USUAL_QUALITY_BAR, USUAL_QUESTION_POLICY } from './template.ts';

/** A goal that was given in place of a charter. */
export interface Goal {
  text: string;
  /**
   * The file that it was read from and the folder that it was typed in, both from the root of the checkout.
   * Absent for a goal that 0.1.0 launched, whose charter stays as that release wrote it.
   */
  source?: { file: string | null; folder: string };
}

const TITLE_LENGTH = 60;

/** The goal is the mission. Its open boxes are the criteria; with none, the whole of it is the one criterion. */
export function charterForGoal(goal: Goal): string {
  const { text, source } = goal;
  if (inline(text) === '' || isPlaceholder(inline(text))) {
    if (source?.file)
      throw new UsageError(`${source.file}: the goal says nothing yet. Write what you want in that file.`);
    throw new UsageError('The goal says nothing yet. Say what you want, as in: ouroboros run "make the tests pass".');
  }
  const open = boxesOf(goal).filter(({ ticked }) => !ticked);
  const criteria = open.map(({ text, check }) => ({ text, check: check?.run ?? null, timeout: check?.timeout }));
  return renderCharter({
    name: oneLine(titleOf(goal), TITLE_LENGTH),
    mission: text,
    criteria: criteria.length > 0 ? criteria : [wholeGoal(goal)],
    ladder: '- **short-term:** the smallest step towards the goal.\n- **medium-term:** evidence that the goal is met.',
    constraints: constraintsOf(goal).join('\n'),
    questionPolicy: USUAL_QUESTION_POLICY,
    exhaustion: 'report_done',
    qualityBar: USUAL_QUALITY_BAR,
  });
}

/** Boxes that will not be criteria, although the user may think so. */
export function goalWarnings(goal: Goal): string[] {
  if (!goal.source) return [];
  const boxes = boxesOf(goal);
  const lines = hasBoxes(goal) ? linesOf(goal) : plainLinesOf(goal);
  const unread = lines.find((line) => !line.code && /^[\W\d_]*\[ \]/.test(line.text) && !markerOf(line)?.box);
  const name = goal.source.file ?? 'the goal';
  return [
    unread &&
      `${labelOf(goal)}:${unread.number}: a checkbox in a heading, a quotation, a table or bold text does not count as a criterion. Start its line with "- [ ] ".`,
    boxes.length > 0 &&
      boxes.every(({ ticked }) => ticked) &&
      `Every box of ${name} is ticked, so the whole of it is one criterion. Untick those that are still to be met.`,
  ].flatMap((warning) => warning || []);
}

function boxesOf(goal: Goal): ReturnType<typeof readBoxes> {
  return hasBoxes(goal) ? readBoxes(linesOf(goal), labelOf(goal)) : [];
}

/** Only a goal with boxes must be well-formed Markdown. A sentence may begin with "[]" and be no list. */
function hasBoxes(goal: Goal): boolean {
  const lines = plainLinesOf(goal).filter(({ text }) => text !== '');
  if (!goal.source || (lines.length === 1 && lines[0]?.text.startsWith('['))) return false;
  return lines.some((line) => markerOf(line)?.box);
}

/** With no regard for fences and comments. */
function plainLinesOf({ text }: Goal): Line[] {
  return stripPasteArtifacts(unixText(text))
    .split('\n')
    .map((raw, index) => lineAt(index, raw, null));
}

function linesOf(goal: Goal): Line[] {
  return readLines(stripPasteArtifacts(unixText(goal.text)), labelOf(goal));
}

function labelOf({ source }: Goal): string {
  return source?.file ?? 'goal';
}

/** A document's first heading, else its file's name or its first line. */
function titleOf(goal: Goal): string {
  const { text, source } = goal;
  if (!hasBoxes(goal)) return source?.file && isDocument(text) ? (/^# +(.+)/m.exec(text)?.[1] ?? source.file) : text;
  const lines = linesOf(goal);
  const first = lines.find((line) => line.text !== '');
  const [heading] = readHeadings(lines);
  if (heading && heading.line === first) return heading.text;
  return source?.file ?? (first ? (markerOf(first) ?? first).text : text);
}

/** A document is not repeated. Its hash reopens the criterion when the file changes. */
function wholeGoal({ text, source }: Goal): CharterAnswers['criteria'][number] {
  if (!source?.file || !isDocument(text)) return { text, check: null };
  return { text: `Everything that ${source.file} asks for is done (version ${shortHash(text)})`, check: null };
}

function isDocument(text: string): boolean {
  return text.trim().includes('\n');
}

function constraintsOf({ source }: Goal): string[] {
  const { file, folder } = source ?? {};
  return [
    folder &&
      `- The goal was typed in the folder \`${inline(folder)}\`. Words such as "this" and "here", and relative paths, mean that folder. You and the checks start at the root of the repository.`,
    file && `- The mission is the text of \`${inline(file)}\`. Leave that file as it is: the loop tracks what is done.`,
    '- Change only what the goal needs.',
    '- Do not push, publish or deploy anything.',
  ].flatMap((line) => line || []);
}
