import { execFileSync } from 'node:child_process';
import { symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readCharter, readConfig } from '../../../activities/launch/user-files.ts';
import { readUserText } from '../../../activities/store/user-text.ts';
import { defaultConfig } from '../../../core/config/schema.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';

const options = { label: 'notes.md', maxBytes: 1024 };

function folderWith(files) {
  const folder = scratchFolder();
  writeFiles(folder, files);
  return folder;
}

const read = (bytes) => readUserText(join(folderWith({ file: bytes }), 'file'), options);
const wide = (text) => Buffer.from(text, 'utf16le');

describe('encodings', () => {
  const text = '## Mission\n“Café” 测试 🎯\n';
  test.each(
    Object.entries({
      'UTF-8 with a BOM and CRLF': `\ufeff${text.replaceAll('\n', '\r\n')}`,
      'CR alone': text.replaceAll('\n', '\r'),
      'UTF-16LE': wide(`\ufeff${text}`),
      'UTF-16BE': wide(`\ufeff${text}`).swap16(),
      'UTF-16LE with no BOM': wide(text),
      'UTF-16BE with no BOM': wide(text).swap16(),
      'UTF-32LE': Buffer.from(Uint32Array.from([...`\ufeff${text}`], (char) => char.codePointAt(0)).buffer),
      'UTF-32BE': Buffer.from(Uint32Array.from([...`\ufeff${text}`], (char) => char.codePointAt(0)).buffer).swap32(),
      'the end mark of DOS': `${text}\u001a`,
    }),
  )('%s', (_, bytes) => expect(read(bytes)).toBe(text));

  test('Windows-1252 is read, even beside lines of UTF-8', () => {
    expect(read(Buffer.concat([Buffer.from('\x93Caf\xe9\x94 \x80\r\n', 'latin1'), Buffer.from('naïve')]))).toBe(
      '“Café” €\nnaïve',
    );
  });

  test.each(['goal: é\n', 'café', '# Größe\nÜber die Straße\n'])(
    'the short file %j is read in each encoding',
    (short) => {
      const files = [Buffer.from(short, 'latin1'), wide(`\ufeff${short}`), wide(`\ufeff${short}`).swap16()];
      expect(files.map(read)).toEqual([short, short, short]);
    },
  );

  test('UTF-16 that is cut in mid-character is refused', () => {
    expect(() => read(wide(`\ufeff${text}`).subarray(0, -1))).toThrow('expected plain text');
  });

  test('UTF-16 with no mark is refused when the detector picks the wrong byte order', () => {
    expect(() => read(wide('\n€“x”Тесты проектаą“x”'))).toThrow('expected plain text');
  });

  test('another legacy alphabet is refused, not guessed', () => {
    expect(() => read(Buffer.from('a\n\xd2\xe5\xf1\xf2\xfb', 'latin1'))).toThrow(
      'notes.md:2: the encoding of this line',
    );
  });

  test.each(['PK\x03\x04\x14\x00\xff', '{\\rtf1\\ansi Mission}', 'a\x00b'])('%j is not plain text', (bytes) => {
    expect(() => read(Buffer.from(bytes, 'latin1'))).toThrow('notes.md:1: expected plain text');
  });
});

test('the limit is on the text, however it was saved, and a huge file is not read', () => {
  expect(read(wide(`\ufeff${'a'.repeat(1024)}`))).toHaveLength(1024);
  expect(() => read('a'.repeat(1025))).toThrow('notes.md: the file is over the limit of 1 KB');
  const sparse = join(folderWith({ file: '' }), 'file');
  truncateSync(sparse, 3 * 2 ** 30);
  expect(() => readUserText(sparse, options)).toThrow('over the limit');
});

test('folders, pipes and missing files are refused', () => {
  const folder = scratchFolder();
  execFileSync('mkfifo', [join(folder, 'pipe')]);
  expect(() => readUserText(folder, options)).toThrow('found a folder');
  expect(() => readUserText(join(folder, 'pipe'), options)).toThrow('found a pipe');
  expect(() => readUserText(join(folder, 'absent'), options)).toThrow('notes.md: there is no such file');
});

describe('a checkout', () => {
  test('with no files has the default config, and is told how to get a charter', () => {
    const root = scratchFolder();
    expect(readConfig(root)).toEqual({ config: defaultConfig(), notes: [] });
    expect(() => readCharter(root, '.ouroboros/goal.md')).toThrow(/ouroboros init.*ouroboros run "GOAL"/);
  });

  test('has its files read, and named by their relative paths', () => {
    const root = folderWith({
      '.ouroboros/config.yml': wide('roles: { actor: pi }\r\nowner: me'),
      'a.md': wide('# Mission\r\nShip.'),
    });
    expect(readConfig(root)).toMatchObject({
      config: { roles: { actor: { harness: 'pi' } } },
      notes: ['.ouroboros/config.yml:2: unknown key "owner" is ignored.'],
    });
    expect(readCharter(root, 'a.md').mission).toBe('Ship.');
  });

  test('does not run on the defaults when its config is misnamed or a broken link', () => {
    const root = folderWith({ '.ouroboros/config.yaml': 'stop: { after: 1h }' });
    expect(() => readConfig(root)).toThrow('Rename the file to .ouroboros/config.yml');
    symlinkSync('gone.yml', join(root, '.ouroboros/config.yml'));
    expect(() => readConfig(root)).toThrow('no such file');
  });
});
