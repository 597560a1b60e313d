import { expect, test } from 'vitest';
import { kinds, night } from './story.ts';

test('too many files and a huge one are left out, reported once, and never attributed to the user', async () => {
  const run = await night();
  const notes = await run.turn(
    'mkdir deps; (cd deps; seq 2001 | xargs touch); dd if=/dev/null of=big bs=1048576 seek=26; echo a > a',
  );
  expect(notes.map(({ text }) => text)).toEqual([
    expect.stringMatching(/Left big .* 25 MB/),
    expect.stringMatching(/Left deps\/.* 2000 files.*\.gitignore/),
  ]);
  expect((await run.commit()).files).toEqual(['a']);
  expect(await run.turn('rm deps/1??', { access: 'read' })).toEqual([]);
  expect((await run.work('echo b > b', 2)).files).toEqual(['b']);
  expect(run.steps()).toEqual(['launch', 'work', 'work']);
});

test('an untracked .env is in no commit or snapshot, even when the actor stages it', async () => {
  const run = await night();
  expect(kinds(await run.turn('echo secret > .env.local; echo a > a; git add -A'))).toEqual(['left_out']);
  await run.commit();
  await run.revert();
  expect(run.git('log', '--all', '--name-only', '--format=')).not.toContain('.env');
  expect(run.read('.env.local')).toBe('secret\n');
});

test.each([
  ['un-ignores', ''],
  ['un-ignores and commits', 'git add -A; git commit -qm Oops'],
])("the user's private files outlive the revert of an actor that %s them", async (_, then) => {
  const run = await night({ '.gitignore': '.env\nkeys/\n' });
  run.write({ '.env': 'secret', 'keys/id': 'key' });
  expect(kinds(await run.turn(`: > .gitignore; ${then}`))).toContain('left_out');
  expect((await run.commit()).files).toEqual(then ? ['.gitignore', 'keys/id'] : ['.gitignore']);
  await run.turn('', { access: 'read' });
  await run.revert();
  expect([run.read('.env'), run.read('keys/id'), run.status()]).toEqual(['secret', 'key', '']);
});

test('what a revert un-ignores stays on disk and out of the commits', async () => {
  const run = await night();
  await run.work('printf "out/\\n.env\\n" > .gitignore; mkdir out; echo 1 > out/a; echo secret > .env');
  await run.revert();
  await run.work('', 2);
  expect([run.read('out/a'), run.read('.env'), run.steps()]).toEqual(['1\n', 'secret\n', ['launch', 'work', 'revert']]);
});

test('an ignored file that the actor forces in stays part of its partial work', async () => {
  const run = await night({ '.gitignore': '*.log\n' });
  await run.turn('echo 1 > sample.log; git add -f sample.log');
  expect((await run.work('echo a > a')).files).toEqual(['a', 'sample.log']);
  expect(run.steps()).toEqual(['launch', 'work']);
});
