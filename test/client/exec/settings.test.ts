import { join } from 'node:path';
import { expect, test } from 'vitest';
import { resolveSettings } from '../../../client/exec/settings.ts';
import { fixed_juice_ralph } from '../../../core/flows/all.ts';
import { settingsOf } from '../../../core/flows/settings.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';

const table = { flow: 'fixed_juice_ralph', known: settingsOf(fixed_juice_ralph) };
const remembered = { written: { budget: '1', rest: '1', juice: '1' }, command: ['./old'] };

function resolve(text, flags = {}) {
  const folder = scratchFolder();
  writeFiles(folder, { 'loop.yml': text });
  return resolveSettings(table, { remembered, file: join(folder, 'loop.yml'), flags });
}

test('a flag wins over the file, the file over what is remembered, and that over the default', () => {
  expect(resolve('budget: 2\nrest: 2\n', { budget: '3' })).toEqual({
    written: { budget: '3', rest: '2', juice: '1', over: '300', slack: '0.15' },
    command: ['./old'],
  });
});

test('the file may replace the remembered program, forget it, or say nothing at all', () => {
  expect(resolve('command: [./new, -v]').command).toEqual(['./new', '-v']);
  expect(resolve('command: null').command).toBeNull();
  expect(resolve('# Nothing yet.\n')).toMatchObject(remembered);
});

test.each([
  ['budget: -0.5', /:1: budget: expected millions of output tokens/],
  ['rest: 1\nover: 0', /:2: over: expected more than 0 seconds/],
  ['slack: [1, 2]', /:1: slack: expected one value/],
  ['command: ./agent --flag', /:1: command: expected a list/],
  ['- budget', /:1: expected lines such as "budget: 10"/],
])('%j is refused, with its line', (text, complaint) => {
  expect(() => resolve(text)).toThrow(complaint);
});
