import { expect, test } from 'vitest';
import { onLinuxBattery } from '../../../worker/host/power.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';

test.each([
  ['a laptop off its charger', { 'BAT0/type': 'Battery\n', 'BAT0/status': 'Discharging\n' }, true],
  ['a laptop on its charger', { 'AC/type': 'Mains\n', 'BAT0/type': 'Battery\n', 'BAT0/status': 'Full\n' }, false],
  ['a desktop with a mouse', { 'm/type': 'Battery\n', 'm/scope': 'Device\n', 'm/status': 'Discharging\n' }, false],
])('tells whether %s is on battery', (_, files, expected) => {
  const supplies = scratchFolder();
  writeFiles(supplies, files);
  expect(onLinuxBattery(supplies)).toBe(expected);
});
