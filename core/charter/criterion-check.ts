import { errorAt } from '../config/problem.ts';
import { parseDuration } from '../config/quantities.ts';
import { messageOf } from '../errors.ts';
import type { Criterion } from './charter.ts';
import { markerOf } from './items.ts';
import type { Line } from './lines.ts';

const LABEL = /^[*_]{0,2}(check|timeout)s?[*_]{0,2}\s?[:：](?:[*_]{1,2}(?=\s|$))?\s*(.*)$/i;
const CODE_SPAN = /^(`+)(?!`)(.*?[^`])\1(?!`)(.*)$/;
/** Run as a command, a sentence would fail all night and keep its criterion open. */
const SENTENCE = /^(the|an?|that|all|every|no|it|by|manual(ly)?|visually|none)(\s|$)|[a-z]\.$/i;
const FORM = 'Write it as - check: `command`.';

interface Setting {
  name: string;
  value: string;
  /** The labelled line and its continuation lines. */
  lines: [Line, ...Line[]];
}

/** Splits the lines under a criterion into its check and the rest of its text. */
export function takeCheck(body: Line[], file: string): { check: Criterion['check']; rest: Line[] } {
  const settings = body.flatMap((line, index) => settingAt(line, body, index) ?? []);
  const [check, another] = settings.filter(({ name }) => name === 'check');
  if (!check) return { check: null, rest: body };
  if (another) throw errorAt(file, another.lines[0].number, 'a criterion has one check. Join the commands with &&.');
  const [timeout, repeat] = settings.filter(({ name }) => name === 'timeout');
  if (repeat) throw errorAt(file, repeat.lines[0].number, 'a check has one timeout. Keep one of the two.');
  const taken = new Set(settings.flatMap(({ lines }) => lines));
  return {
    check: { run: commandOf(check, file), timeout: timeout ? timeoutOf(timeout, file) : null },
    rest: body.filter((line) => !taken.has(line)),
  };
}

/** Splits the lines under a backlog's task into its checks and the rest. "Check: it looks right" stays text. */
export function takeChecks(body: Line[], file: string): { checks: string[]; rest: Line[] } {
  const settings = body.flatMap((line, index) => (isSetting(line) && settingAt(line, body, index)) || []);
  const checks = settings.filter(({ name }) => name === 'check');
  const timeout = checks.length > 0 && settings.find(({ name }) => name === 'timeout');
  if (timeout)
    throw errorAt(file, timeout.lines[0].number, "a task's check has no timeout of its own. Remove the line.");
  const taken = new Set(checks.flatMap(({ lines }) => lines));
  return { checks: checks.map((check) => commandOf(check, file)), rest: body.filter((line) => !taken.has(line)) };
}

export function isSentence(text: string): boolean {
  return SENTENCE.test(text);
}

/** Whether a list item is a check or a timeout, and so no criterion, however it is indented. */
export function isSetting(line: Line): boolean {
  const [, name = '', value = ''] = labelOf(line) ?? [];
  return /^(check|timeout)$/.test(name) || (name !== '' && /^(`.*`|\d+ ?\w*)$/.test(value));
}

function labelOf(line: Line): RegExpExecArray | null {
  const marker = markerOf(line);
  return line.code || marker?.box ? null : LABEL.exec(marker?.text ?? line.text);
}

function settingAt(line: Line, body: Line[], index: number): Setting | null {
  const [, name, value = ''] = labelOf(line) ?? [];
  if (!name) return null;
  const setting: Setting = { name: name.toLowerCase(), value, lines: [line] };
  for (let at = index + 1, fences = 0; at < body.length && fences < 2; at++) {
    const next = body[at] as Line;
    const block = value === '' && (next.code || (next.text === '' && setting.value === ''));
    const unfinished = setting.value === '' || (setting.value.startsWith('`') && !CODE_SPAN.test(setting.value));
    const wrapped =
      next.text && !next.code && !labelOf(next) && (unfinished || (next.indent > line.indent && !markerOf(next)));
    if (!block && !wrapped) break;
    if (next.code === 'fence') fences++;
    if (!block) setting.value = `${setting.value} ${setting.value ? next.text : (markerOf(next) ?? next).text}`.trim();
    setting.lines.push(next);
  }
  return setting;
}

function commandOf({ value, lines }: Setting, file: string): string {
  const [line] = lines;
  const margin = lines.find(({ code }) => code === 'fence')?.raw.search(/\S/) ?? 0;
  const block = lines
    .filter(({ code }) => code === 'inside')
    .map(({ raw }) => raw.slice(Math.min(margin, raw.search(/\S|$/))));
  const [, , span, remark = ''] = CODE_SPAN.exec(value) ?? [];
  const command = (block.length > 0 ? block.join('\n') : (span ?? value.replace(/^["“]([^"“”]*)["”]$/, '$1'))).trim();
  if (command === '') throw errorAt(file, line.number, `this check has no command. ${FORM}`);
  // Bare words after an unbulleted "check:" may be a sentence that happened to wrap there.
  const unclear = span
    ? /`|^\s*(&&|\|)/.test(remark)
    : value.includes('`') || SENTENCE.test(value) || (value !== '' && !markerOf(line));
  if (unclear) throw errorAt(file, line.number, `it is unclear what this check should run. ${FORM}`);
  if (span && /\btime ?out\b/i.test(remark)) {
    throw errorAt(file, line.number, 'a timeout needs a line of its own. Write it under the check as - timeout: 20m.');
  }
  return command;
}

function timeoutOf({ value, lines: [line] }: Setting, file: string): number {
  let timeout: number;
  try {
    timeout = parseDuration(value.replace(/^`|`$|\.$/g, ''));
  } catch (error) {
    throw errorAt(file, line.number, `timeout: ${messageOf(error)}`);
  }
  if (timeout === 0) throw errorAt(file, line.number, 'no check can pass in a timeout of 0. Remove the line.');
  return timeout;
}
