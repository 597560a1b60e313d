import { expect, test } from 'vitest';
import { handleKey, INITIAL_PANEL } from '../../../client/top/keys.ts';
import { madeUpRun } from '../../support/watching.ts';

const named = (name) => ({ name, text: '', ctrl: false, pasted: false });
const typed = (text, pasted = false) =>
  [...text].map((character) => ({
    name: character === '\r' ? 'return' : character,
    text: character,
    ctrl: false,
    pasted,
  }));

async function pressing(keys, { role = undefined, ...run } = {}) {
  const current = await madeUpRun({ ending: 'acting', ...run }).run.read();
  const requests = [];
  let panel = INITIAL_PANEL;
  for (const key of keys) {
    const pressed = handleKey(panel, key, current, role);
    panel = pressed.panel;
    if (pressed.request) requests.push(pressed.request);
  }
  return { requests, panel };
}

test.each([
  ['p', ['pause']],
  ['r', ['refresh']],
  ['x', []],
  ['xy', ['stop']],
  ['x!', ['stop_now']],
  ['xny', []],
  ['x\r', []],
  ['s  \r', []],
])('the keys %j ask for %j', async (keys, kinds) => {
  expect((await pressing(typed(keys))).requests.map(({ kind }) => kind)).toEqual(kinds);
});

test('p resumes a paused run', async () => {
  expect((await pressing(typed('p'), { ending: 'paused' })).requests).toEqual([{ kind: 'resume' }]);
});

test('steering is typed, corrected and pasted, and only a typed Enter sends it', async () => {
  const keys = [...typed('sxy🐍'), named('backspace'), ...typed(' one\rtwo', true), ...typed('\r')];
  expect((await pressing(keys)).requests).toEqual([{ kind: 'steer', text: 'xy one\ntwo' }]);
  expect((await pressing([...typed('sabc'), named('escape'), ...typed('\r')])).requests).toEqual([]);
});

test('a one-agent loop can be stopped, but not steered', async () => {
  expect((await pressing(typed('sa\rxy'), { flow: 'ralph_loop' })).requests).toEqual([{ kind: 'stop' }]);
});

test('text that is pasted by mistake is no command', async () => {
  expect((await pressing(typed('proxy', true))).requests).toEqual([]);
});

test.each([
  [{ role: 'actor' }, /OUROBOROS_ROLE/],
  [{ ending: 'stopped' }, /has stopped/],
])('with %o the keys that steer are refused', async (options, why) => {
  const { requests, panel } = await pressing(typed('sa\rxyx!rp'), options);
  expect(requests).toEqual([]);
  expect(panel.note.text).toMatch(why);
});
