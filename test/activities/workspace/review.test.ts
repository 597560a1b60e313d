import { expect, test } from 'vitest';
import { describeChanges, diffBetween, markReviewed } from '../../../activities/workspace/diff/review.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';
import { night } from './story.ts';

test("the critic sees plain text of all since its last review, and nothing of the loop's own", async () => {
  const run = await night({ '.gitattributes': '* diff=odd\n' });
  run.sh('git config diff.odd.command false; git config diff.odd.textconv false; git config color.ui always');
  expect(await describeChanges(run.checkout, 5000, [1])).toEqual({
    text: '',
    empty: true,
    mixed: false,
    weakenedTests: [],
  });
  await run.work('echo a > é.txt');
  await run.record(1);
  const { text } = await describeChanges(run.checkout, 5000, [1]);
  expect(text).toMatch(/^diff --git a\/é.txt b\/é.txt\n(.*\n){5}\+a\n$/);
  expect(await diffBetween(run.dir, 'main', 'HEAD', 5000)).toBe(text);
  await markReviewed(run.checkout);
  expect((await describeChanges(run.checkout, 5000, [1])).empty).toBe(true);
});

test('a large diff becomes its stat and the parts that fit, source first, with the command for the rest', async () => {
  const run = await night();
  await run.work('seq 300 > a.lock; seq 300 | sed s/^/s/ > z.ts; seq 400000 > data.csv');
  const { text } = await describeChanges(run.checkout, 2900, [1]);
  expect(text.length).toBeLessThanOrEqual(2900);
  expect(text).toMatch(/too large.*\n\nz.ts \| \+300 -0\ndata.csv \| \+400000 -0\na.lock \| \+300 -0\n/);
  expect([text.includes('+s300\n'), text.includes('b/a.lock')]).toEqual([true, false]);
  expect(run.sh(`${text.match(/git diff .*/)[0]} | grep -c '^diff'`).trim()).toBe('3');
});

test('deleted, removed and skipped tests are pointed out, and renamed ones are not', async () => {
  const pairs = {
    'a b.test.ts': ["it('a', f);\nit('b', f);\n", "it.only('a', f);\n"],
    'test_b.py': ['def test_x():\n', '@pytest.mark.skip\ndef test_x():\n'],
    'c_test.go': ['func TestX() {\n', 'func TestX() {\n\tt.Skip("later")\n'],
    'src/d.rs': ['#[test]\nfn x() {}\n', '#[test]\n#[ignore]\nfn x() {}\n'],
    'src/ETest.java': ['@Test\nvoid x() {}\n', 'void x() {}\n'],
    'spec/renamed_spec.rb': ["it 'a' do\n", "it 'b' do\n"],
    'src/list.ts': ['', 'it.skip(2);\n'],
  };
  const side = (at) => Object.fromEntries(Object.entries(pairs).map(([path, pair]) => [path, pair[at]]));
  const run = await night({ ...side(0), 'tests/gone.sh': 'gone\n', 'tests/old.js': "test('moved', f);\n" });
  const edited = scratchFolder();
  writeFiles(edited, side(1));
  run.write({ 'tests/users.js': "test.skip('the user may', f);\n" });
  await run.work(`cp -R ${edited}/. . && rm tests/gone.sh && mv tests/old.js tests/new.js`);
  expect((await describeChanges(run.checkout, 100, [1])).weakenedTests).toEqual([
    "a b.test.ts: 1 test case removed: it('a', f);",
    "a b.test.ts: skip or only added: it.only('a', f);",
    'c_test.go: skip or only added: t.Skip("later")',
    'src/ETest.java: 1 test case removed: @Test',
    'src/d.rs: skip or only added: #[ignore]',
    'test_b.py: skip or only added: @pytest.mark.skip',
    'tests/gone.sh: test file deleted',
  ]);
});
