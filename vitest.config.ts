import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  plugins: [
    {
      name: 'markdown-as-text',
      load: (id) => (id.endsWith('.md') ? `export default ${JSON.stringify(readFileSync(id, 'utf8'))}` : null),
    },
  ],
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/real-cli/**', 'test/package/**', 'test/upgrade/**'],
    globalSetup: ['test/support/global-setup.ts'],
    // Most tests wait on other processes for much of their time.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    // These only end a test that hangs. A whole night can take minutes on a slow, busy machine.
    testTimeout: 360_000,
    hookTimeout: 360_000,
  },
});
