// npm's `prepare`: builds the package for `npm pack`, and for an install from a git URL.
//
// For `npm install -g GIT_URL`, npm runs a second npm in a temporary clone to fetch the devDependencies. That one
// inherits --global, so it links the clone into the package's place instead, and the install ends as a dead link.
// This script puts the folder back. `bundleDependencies` in package.json is the other half of the mend: it names a
// devDependency, so it adds nothing to the package, but npm then unpacks the package before its dependencies, and not
// while the link stands.
import { spawnSync } from 'node:child_process';
import { lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const { _PACOTE_NO_PREPARE_: isSecondNpm, npm_config_global_prefix: prefix = '', npm_package_name: name } = process.env;
const place = join(prefix, 'lib', 'node_modules', name ?? '');

if (isSecondNpm && process.env.npm_config_global && isLinkedHere(place)) {
  // The first npm runs `prepare` again before it packs the clone.
  unlinkSync(place);
  mkdirSync(place);
} else {
  process.exitCode = spawnSync('npm', ['run', '--silent', 'build'], { stdio: 'inherit' }).status ?? 1;
}

function isLinkedHere(path) {
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() && realpathSync(path) === realpathSync('.');
}
