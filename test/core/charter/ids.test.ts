import { expect, test } from 'vitest';
import { withIds } from '../../../core/charter/ids.ts';

const named = (texts, earlier?) =>
  withIds(
    texts.map((text) => ({ text, ticked: false, check: null, line: 1 })),
    earlier,
  );
const ids = (texts, earlier?) => named(texts, earlier).map(({ id }) => id);

test('an id is the first five words that matter', () => {
  expect(ids(['**D1.** The `parse_file` API is fast and it works'])).toEqual(['gap-d1-parse-file-api-fast']);
});

test('repeats are numbered, and never collide', () => {
  expect(ids(['Step 2', 'Step', 'The step', 'A step'])).toEqual(['gap-step-2', 'gap-step', 'gap-step-3', 'gap-step-4']);
});

test('text with no such word gets its FNV-1a hash', () => {
  expect(ids(['a'])).toEqual(['gap-e40c292c']);
  expect(new Set(ids(['测试通过', '文档完整'])).size).toBe(2);
});

test('an id is short enough to name a file', () => expect(ids(['x'.repeat(500)])[0]).toHaveLength(120));

test('unchanged text keeps its id when a criterion that starts alike comes or goes', () => {
  const earlier = named(['Step', 'The step']);
  expect(ids(['The step'], earlier)).toEqual(['gap-step-2']);
  expect(ids(['A step', 'Step', 'The step'], earlier)).toEqual(['gap-step-3', 'gap-step', 'gap-step-2']);
});
