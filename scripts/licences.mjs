import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;

/** Writes dist/LICENSES.txt: the notice of every package that one of these bundled files came from. */
export function writeLicences(bundledFiles) {
  const folders = new Set(bundledFiles.flatMap((path) => PACKAGE_FOLDER.exec(path)?.[0] ?? []));
  const notices = [...new Set([...folders].map(noticeOf))].sort();
  const heading = 'The files in this folder hold code from these packages, each under its own licence.';
  writeFileSync('dist/LICENSES.txt', `${[heading, ...notices].join(`\n\n${'-'.repeat(80)}\n`)}\n`);
}

function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8').trim();
  const { name, version, license, author } = JSON.parse(read('package.json'));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map(read);
  if (!license && texts.length === 0) throw new Error(`${name} is bundled, and states no licence.`);
  const by = author ? `, by ${author.name ?? author}` : '';
  return [`${name} ${version} (${license ?? 'see below'})${by}`, ...texts].join('\n\n');
}
