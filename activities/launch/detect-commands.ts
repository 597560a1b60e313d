import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../store/files.ts';

const NODE_LOCKS = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'bun.lockb': 'bun' };
const PYTHON_LOCKS = {
  'uv.lock': 'uv',
  'poetry.lock': 'poetry',
  'pdm.lock': 'pdm',
  'Pipfile.lock': 'pipenv',
  'pixi.lock': 'pixi',
};

/** Files whose presence implies a test command. A wrapper comes before the tool it wraps. */
const TEST_COMMANDS = {
  'Cargo.toml': 'cargo test',
  'go.mod': 'go test ./...',
  mvnw: './mvnw -B test',
  'pom.xml': 'mvn -B test',
  gradlew: './gradlew test',
  'build.gradle': 'gradle test',
  'build.gradle.kts': 'gradle test',
  'build.sbt': 'sbt test',
  'mix.exs': 'mix test',
  'Package.swift': 'swift test',
  'build.zig': 'zig build test',
  'deno.json': 'deno test',
  'deno.jsonc': 'deno test',
  '.rspec': 'bundle exec rspec',
  'phpunit.xml': 'vendor/bin/phpunit',
  'phpunit.xml.dist': 'vendor/bin/phpunit',
};

/** Each installs what its lock file says and leaves the file alone. Cargo, Go and the JVM fetch as they build. */
const SETUP_COMMANDS: Record<string, string>[] = [
  {
    'pnpm-lock.yaml': 'pnpm install --frozen-lockfile',
    '.yarnrc.yml': 'yarn install --immutable',
    'yarn.lock': 'yarn install --frozen-lockfile',
    'bun.lock': 'bun install --frozen-lockfile',
    'bun.lockb': 'bun install --frozen-lockfile',
    'package-lock.json': 'npm ci',
    'npm-shrinkwrap.json': 'npm ci',
  },
  {
    'uv.lock': 'uv sync --frozen',
    'poetry.lock': 'poetry install',
    'pdm.lock': 'pdm sync',
    'Pipfile.lock': 'pipenv sync --dev',
    'pixi.lock': 'pixi install --frozen',
  },
  { 'Gemfile.lock': 'bundle install' },
  { 'composer.lock': 'composer install' },
  { 'mix.lock': 'mix deps.get' },
];

/** The shell command that runs the repository's own tests, judged from the files at its root. */
export function findTestCommand(root: string): string | null {
  return (
    nodeTests(root) ?? taskTests(root) ?? firstPresent(root, TEST_COMMANDS) ?? pythonTests(root) ?? dotnetTests(root)
  );
}

/** The shell command that installs a fresh checkout's dependencies, for each language that has a lock file. */
export function findSetupCommand(root: string): string | null {
  return SETUP_COMMANDS.flatMap((commands) => firstPresent(root, commands) ?? []).join(' && ') || null;
}

function nodeTests(root: string): string | null {
  let manifest: { scripts?: { test?: unknown }; packageManager?: unknown } | null;
  try {
    manifest = JSON.parse(tryRead(root, 'package.json'));
  } catch {
    return null;
  }
  const script = manifest?.scripts?.test;
  // `npm init` writes a script that only prints an error.
  if (typeof script !== 'string' || /^\s*(echo [^&;|]*)?(&& )?(exit \d|true)?\s*$/.test(script)) return null;
  const tool =
    /^(npm|pnpm|yarn|bun)@/.exec(String(manifest?.packageManager))?.[1] ?? firstPresent(root, NODE_LOCKS) ?? 'npm';
  // `bun test` is Bun's own runner, not the script.
  return tool === 'bun' ? 'bun run test' : `${tool} test`;
}

/** A `test` target is what the authors run, so it comes before the language's usual command. */
function taskTests(root: string): string | null {
  const hasTarget = (name: string): boolean => /^test[ \t]*:(?!:?=)/m.test(tryRead(root, name));
  if (['GNUmakefile', 'Makefile', 'makefile'].some(hasTarget)) return 'make test';
  return ['justfile', 'Justfile'].some(hasTarget) ? 'just test' : null;
}

function pythonTests(root: string): string | null {
  const files = ['.', 'tests', 'test'].flatMap((folder) => listFolder(join(root, folder)));
  const named = ['pyproject.toml', 'setup.cfg', 'tox.ini', 'requirements.txt', 'requirements-dev.txt'].some((name) =>
    tryRead(root, name).includes('pytest'),
  );
  if (!named && !files.some((name) => /^(pytest\.ini|conftest\.py|test_.*\.py|.*_test\.py)$/.test(name))) return null;
  const tool = firstPresent(root, PYTHON_LOCKS);
  return tool ? `${tool} run pytest` : 'python3 -m pytest';
}

function dotnetTests(root: string): string | null {
  return listFolder(root).some((name) => /\.(slnx?|csproj|fsproj)$/.test(name)) ? 'dotnet test' : null;
}

function firstPresent(root: string, byFile: Record<string, string>): string | null {
  return Object.entries(byFile).find(([name]) => existsSync(join(root, name)))?.[1] ?? null;
}

/** Detection is best-effort, so an unreadable file is ignored. */
function tryRead(root: string, name: string): string {
  try {
    const path = join(root, name);
    return statSync(path).isFile() ? readFileSync(path, 'utf8').replace(/^\ufeff/, '') : '';
  } catch {
    return '';
  }
}
