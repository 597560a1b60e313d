// Installs the dependencies when they are missing or differ from the lock file, so that `npm start` and `npm test`
// work in a fresh clone. It can import nothing but Node's own modules.
import { spawnSync } from 'node:child_process';
import { lstatSync, readFileSync } from 'node:fs';

// A linked node_modules belongs to another checkout.
if (!lstatSync('node_modules', { throwIfNoEntry: false })?.isSymbolicLink() && isStale()) install();

function isStale() {
  // npm writes this record last, so an install that was cut short has none.
  const installed = packagesIn('node_modules/.package-lock.json');
  return Object.entries(packagesIn('package-lock.json')).some(
    ([path, { version, optional }]) =>
      path !== '' && (installed[path] ? installed[path].version !== version : !optional),
  );
}

function packagesIn(lockFile) {
  try {
    return JSON.parse(readFileSync(lockFile, 'utf8')).packages;
  } catch {
    return {};
  }
}

function install() {
  console.error('Installing the dependencies.');
  // npm hands its flags down as variables, and those of `npm install -g` or `npm pack --dry-run` must not count here.
  const inherited = /^npm_config_(global|location|dry_run|allow_scripts)$/i;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)));
  // No dependency needs its install script, and `prepare` would come back here.
  const args = ['ci', '--include=dev', '--include=optional', '--ignore-scripts', '--no-audit', '--no-fund'];
  const { status } = spawnSync('npm', [...args, '--loglevel=warn'], { env, stdio: ['ignore', 2, 2] });
  if (status !== 0) {
    console.error('The dependencies could not be installed. Mend what npm says above, and try again.');
    process.exit(1);
  }
}
