import { expect, test } from 'vitest';
import { findSetupCommand, findTestCommand } from '../../../activities/launch/detect-commands.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';

const node = (test, rest = {}) => ({ 'package.json': JSON.stringify({ scripts: { test }, ...rest }) });

test.each([
  ['npm test', 'npm ci', { ...node('echo start && vitest'), 'package-lock.json': '' }],
  ['pnpm test', 'pnpm install --frozen-lockfile', { ...node('vitest'), 'pnpm-lock.yaml': '' }],
  ['yarn test', 'yarn install --immutable', { ...node('jest'), 'yarn.lock': '', '.yarnrc.yml': '' }],
  ['bun run test', null, node('vitest', { packageManager: 'bun@1.2.0' })],
  [null, null, node('echo "Error: no test specified" && exit 1')],
  ['cargo test', null, { 'package.json': '{ broken', 'Cargo.toml': '' }],
  ['go test ./...', null, { 'go.mod': '', Makefile: 'test := 1\nbuild:\n' }],
  ['make test', null, { 'go.mod': '', Makefile: 'test: build\n' }],
  ['python3 -m pytest', null, { 'tests/test_a.py': '' }],
  [
    'uv run pytest',
    'npm ci && uv sync --frozen',
    { 'pyproject.toml': '[tool.pytest]', 'uv.lock': '', 'package-lock.json': '' },
  ],
  ['./mvnw -B test', null, { 'pom.xml': '', mvnw: '' }],
  ['gradle test', null, { 'build.gradle.kts': '' }],
  ['dotnet test', null, { 'App.sln': '' }],
  [null, null, { 'README.md': '', 'pyproject.toml': '' }],
])('tests run with %j after %j', (tests, setup, files) => {
  const root = scratchFolder();
  writeFiles(root, files);
  expect([findTestCommand(root), findSetupCommand(root)]).toEqual([tests, setup]);
});
