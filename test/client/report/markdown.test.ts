import fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmTableFromMarkdown } from 'mdast-util-gfm-table';
import { gfmTable } from 'micromark-extension-gfm-table';
import { expect, test } from 'vitest';
import { cell, code, commands, item, table, text } from '../../../core/report/markdown.ts';

const PIECES = [
  ...'`\\*_~$|[]()<>!#-+=&;:.@ \n'.split(''),
  ...['``', '```', '1.', '---', 'a', 'é', '12', '<img src=x>', '<!--', '[a](b)', '[ ]', '[^1]', '&commat;', '&#64;'],
  ...['@octocat', '#12', 'GH-3', 'https://example.com/a', 'www.example.com', 'a@example.com'],
];
const words = fc.array(fc.constantFrom(...PIECES), { maxLength: 14 }).map((pieces) => pieces.join(''));
const SEEDED = { seed: 1, numRuns: 600 };

const parse = (markdown) =>
  fromMarkdown(markdown, { extensions: [gfmTable()], mdastExtensions: [gfmTableFromMarkdown()] });
const nodesOf = (node) => [node, ...(node.children ?? []).flatMap(nodesOf)];
const bare = (value) => value.replace(/[`\s]/g, '');

test('any words render as themselves, with nothing outside code that a forge would link', () => {
  fc.assert(
    fc.property(words, (said) => {
      const leaves = nodesOf(parse(item(text(said)))).slice(4);
      expect(leaves.filter(({ type }) => type !== 'text' && type !== 'inlineCode')).toEqual([]);
      expect(bare(leaves.map(({ value }) => value).join(''))).toBe(bare(said));
      for (const { type, value } of leaves) if (type === 'text') expect(value).not.toMatch(/@|#\d|:\/\/|www\.|GH-\d/);
    }),
    SEEDED,
  );
});

test('any words stay in their cell', () => {
  fc.assert(
    fc.property(words, (said) => {
      const [, row] = parse(table(['A', 'B'], [[cell(said), 'end']], 1)).children[0].children;
      expect(row.children.map(({ children }) => children[0]?.value).slice(1)).toEqual(['end']);
    }),
    { ...SEEDED, numRuns: 150 },
  );
});

test('a command comes out of its quoting unchanged', () => {
  const command = "git log 'a  ```b` <c>' $d";
  expect(parse(code(command)).children[0].children).toMatchObject([{ type: 'inlineCode', value: command }]);
  expect(parse(commands(['```', command])).children).toMatchObject([{ type: 'code', value: `\`\`\`\n${command}` }]);
});

test('ordinary prose stays readable in a terminal', () => {
  const prose = "Fixed `parse_row()` in src/csv_reader.ts (it's 2x faster): R&D, 50% less!";
  expect(text(prose)).toBe(prose);
  expect(text('Asked @octocat about #12.')).toBe('Asked `@octocat` about `#12`.');
});
