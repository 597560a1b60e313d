import type { CheckName, Finding } from '../../activities/launch/findings.ts';
import { terminalWidth, wrap } from '../terminal/layout.ts';
import { say, styled } from '../terminal/output.ts';

const ORDER: CheckName[] = [
  'git',
  'run',
  'config',
  'charter',
  'harness',
  'sandbox',
  'pull_request',
  'server',
  'service',
  'notifications',
];
const COLOURS = { ok: 'green', note: 'yellow', fault: 'red' } as const;
const LEVEL_WIDTH = 7;
const CHECK_WIDTH = 15;

export function inOrder(findings: Finding[]): Finding[] {
  return findings.toSorted((a, b) => ORDER.indexOf(a.check) - ORDER.indexOf(b.check));
}

export function printFindings(findings: Finding[]): void {
  const margin = LEVEL_WIDTH + CHECK_WIDTH;
  const width = Math.max(40, terminalWidth() - margin);
  for (const { check, level, message } of findings) {
    const [first = [], ...rest] = message.split('\n').flatMap((line) => wrap([line], width));
    say(styled(COLOURS[level], level.padEnd(LEVEL_WIDTH)), styled('dim', check.padEnd(CHECK_WIDTH)), ...first);
    for (const line of rest) say(' '.repeat(margin), ...line);
  }
}
