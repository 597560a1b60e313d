import { expect, test } from 'vitest';
import { charterText } from '../../../activities/roles/charter-text.ts';
import { parseCharter } from '../../../core/charter/parse.ts';
import { CHARTER_TEMPLATE } from '../../../core/charter/template.ts';

test("a prompt's charter has each criterion's state for its box, and loses only the template's comments", () => {
  const written = CHARTER_TEMPLATE.replace(
    /- \[ \] <fill.*\n.*/,
    '1. [x] It is fast <!-- on a laptop -->\n2. [ ] The tests\n   pass',
  ).replaceAll(/<fill in.*>/g, 'A parser');
  const states = [{ id: 'gap-tests-pass', met: true }];

  const text = charterText(parseCharter(written, 'goal.md'), states);

  expect(text).toContain(
    '## Done criteria\n\n- [open: gap-fast] It is fast <!-- on a laptop -->\n- [met: gap-tests-pass] The tests\n   pass\n',
  );
  expect(text.match(/<!--/g)).toHaveLength(1);
});
