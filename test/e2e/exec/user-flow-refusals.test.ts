import { expect, test } from 'vitest';
import { workspace } from './workspace.ts';

const flow = (more = '') => `\nexport default {\n  async round() {},\n  ${more}\n};\n`;
const utf16 = (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');

test.each([
  [utf16(flow('summary: “Mine”,')), [], /mine.mjs:4: syntax error: .* Type plain quotes/],
  [`import './lib/broken.mjs';${flow()}`, [], /lib\/broken.mjs:2: the file threw ReferenceError: oops/],
  [`\nimport './lib/broken';${flow()}`, [], /mine.mjs:2: cannot import ".\/lib\/broken": there is no such file/],
  [`\nimport 'not-installed';${flow()}`, [], /mine.mjs:2: .*Cannot find package 'not-installed'/],
  [`\nimport { nope } from 'node:fs';${flow()}`, [], /mine.mjs:2: .*does not provide an export named 'nope'/],
  ['\nmodule.exports = {};', [], /mine.mjs:2: .*module is not defined/],
  ['\n\nexport default async function round() {}', [], /mine.mjs:3: expected "export default \{ async round/],
  ['export default {\n  async rounds() {},\n};', [], /mine.mjs:2: .*a function "round", found "rounds"/],
  [flow('settings: {\nsizes: [] }'), [], /mine.mjs:5: settings.sizes: expected text, a number or a boolean/],
  [flow('settings: { commit: true }'), [], /mine.mjs:4: settings.commit: exec has that name already/],
  [flow('settings: { max_tries: 3 }'), ['--max-tries', 'many'], /--max-tries: expected a number, found "many"/],
  [flow('settings: { tries: 3 }'), ['--tires=2'], /settings of mine.mjs are: budget, rest, tries\./],
  [flow("agents: ['reviewer']"), [], /needs an agent named "reviewer". Add -a reviewer=AGENT/],
  [flow(), ['-a', 'reviewer=command'], /to be the agent "reviewer"/],
  [flow(), ['-f', 'mien'], /Unknown flow "mien". Choose one of: .*stateful_ralph, theirs\./],
  [flow(), ['-f', './mien.mjs'], /mien.mjs: there is no such file/],
  [flow(), ['-f', 'goal', '-a', 'second=claude'], /goal has one agent/],
])('a flow that cannot start exits 2 and says where (%#)', async (code, args, complaint) => {
  const loop = workspace();
  loop.write('mine.mjs', code);
  loop.write('lib/broken.mjs', '\noops();');
  loop.write('.ouroboros/flows/theirs.mjs', flow());

  const { exitCode, stderr } = await loop.attempt(['exec', '-f', './mine.mjs', '-a', 'claude', ...args, 'Go.']);

  expect(stderr).toMatch(complaint);
  expect(exitCode).toBe(2);
  expect(loop.launch()).toBeUndefined();
});
