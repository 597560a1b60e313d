// Writes docs/config.schema.json from the zod schema: node scripts/config-schema.mjs
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const contents = `
  import { HARNESS_NAMES } from './activities/agents/harness/registry.ts';
  import { configJsonSchema } from './core/config/json-schema.ts';
  console.log(JSON.stringify(configJsonSchema(HARNESS_NAMES), null, 2));
`;

// Node 20 cannot import TypeScript, so the program is bundled first.
const { outputFiles } = buildSync({
  stdin: { contents, resolveDir: root },
  bundle: true,
  platform: 'node',
  format: 'esm',
  loader: { '.md': 'text' },
  banner: { js: "import { createRequire as $$r } from 'node:module'; const require = $$r(import.meta.url);" },
  write: false,
});
const schema = execFileSync(process.execPath, ['--input-type=module'], { input: outputFiles[0].text });
writeFileSync(new URL('../docs/config.schema.json', import.meta.url), schema);
