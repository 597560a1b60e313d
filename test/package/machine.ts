import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa, execaSync } from 'execa';
import { scratchHome } from '../support/host.ts';
import { git, makeRepository, scratchFolder } from '../support/scratch.ts';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));

/** What `npm run` tells its script about this checkout. */
const ABOUT_THE_CHECKOUT = /^npm_(package_|lifecycle_|command|.*execpath|config_((local_|global_)?prefix|cache)$)/i;

/** A repository of this checkout's files as they are now, committed or not, at this version. */
export function publishSource(folder, version) {
  const files = git(CHECKOUT, 'ls-files', '--cached', '--others', '--exclude-standard').split('\n');
  for (const file of files.filter((path) => existsSync(join(CHECKOUT, path))))
    cpSync(join(CHECKOUT, file), join(folder, file));
  const manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ ...manifest, version }, null, 2));
  makeRepository(folder, {});
  return `git+file://${folder}`;
}

/** A cache for npx's installs and npm's clones, which shares the packages that this user has already downloaded. */
export function makeCache(folder) {
  const usual = execaSync('npm', ['config', 'get', 'cache']).stdout;
  mkdirSync(join(folder, '_cacache'), { recursive: true });
  for (const part of ['_cacache/content-v2', '_cacache/index-v5'].filter((each) => existsSync(join(usual, each))))
    symlinkSync(join(usual, part), join(folder, part));
  return folder;
}

/** A user's machine: this Node, an empty global prefix, an empty home, and nothing of the checkout on `PATH`. */
export function machine({ cache, node = process.execPath }) {
  const folder = scratchFolder();
  const [prefix, tmp] = ['prefix', 'tmp'].map((name) => join(folder, name));
  for (const path of [join(prefix, 'lib'), tmp]) mkdirSync(path, { recursive: true });
  const home = scratchHome();
  const path = process.env.PATH.split(delimiter).filter((each) => !each.includes('node_modules'));
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !ABOUT_THE_CHECKOUT.test(name))),
    ...home.env,
    PATH: [join(prefix, 'bin'), dirname(node), ...path].join(delimiter),
    TMPDIR: tmp,
    npm_config_prefix: prefix,
    npm_config_cache: cache,
    npm_config_prefer_offline: 'true',
  };
  const run = ([file, ...args], options = {}) =>
    execa(file, args, { cwd: folder, stdin: 'ignore', ...options, extendEnv: false, env: { ...env, ...options.env } });

  /** The home, with its commands going through this command line. */
  const homeThrough = (command) => ({
    ...home,
    ouroboros: (args, options) => run([...command, ...args], { reject: false, ...options }),
  });
  return { folder, prefix, home, run, homeThrough };
}
