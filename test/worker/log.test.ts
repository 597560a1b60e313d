import { closeSync, openSync, readFileSync, statSync, writeSync } from 'node:fs';
import { expect, test } from 'vitest';
import { causeIn, logFile, rotateLogs, withLog } from '../../worker/log.ts';
import { scratchHome } from '../support/host.ts';

test('a large log is set aside under a process that goes on writing to it', () => {
  scratchHome().inside(() => {
    withLog('worker', (fd) => writeSync(fd, 'x'.repeat(6e6)));
    const writer = openSync(logFile('worker'), 'a');
    rotateLogs();
    writeSync(writer, 'later\n');
    closeSync(writer);
    expect(readFileSync(logFile('worker'), 'utf8')).toBe('later\n');
    expect(statSync(`${logFile('worker')}.1`).size).toBe(6e6);
  });
});

test.each([
  ['{"level":"ERROR","msg":"No start","error":"locked"}\n{"level":"INFO","msg":"Bye"}\n', 'No start: locked'],
  ["node:internal\nError: Cannot find module 'x'\n    at load\n\nNode.js v20\n", "Cannot find module 'x'"],
  ['sh: temporal: not found\n', 'sh: temporal: not found'],
])('finds the cause of death in %j', (output, cause) => {
  expect(causeIn(output)).toBe(cause);
});
