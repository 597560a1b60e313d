// Builds dist/: one bundle per process, with prompts and other text inlined, so that a running host needs no source.
import { chmod, rm, writeFile } from 'node:fs/promises';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { build } from 'esbuild';

const shared = {
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  outdir: 'dist',
  external: ['@temporalio/*'],
  loader: { '.md': 'text' },
  // Bundled CommonJS packages call require() for Node's own modules.
  banner: { js: "import { createRequire as $$r } from 'node:module'; const require = $$r(import.meta.url);" },
  logLevel: 'warning',
};

async function buildWorkflows() {
  const { code } = await bundleWorkflowCode({
    workflowsPath: new URL('../workflows/index.ts', import.meta.url).pathname,
    payloadConverterPath: new URL('../workflows/payload-converter.ts', import.meta.url).pathname,
    logger: new DefaultLogger('WARN'),
  });
  await writeFile('dist/workflows.js', code);
}

await rm('dist', { recursive: true, force: true });
await Promise.all([
  // Split, so that a command loads only its own code.
  build({
    ...shared,
    entryPoints: { ouroboros: 'client/main.ts' },
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
  }),
  build({
    ...shared,
    entryPoints: {
      host: 'worker/host/main.ts',
      worker: 'worker/main.ts',
      supervisor: 'activities/turn/supervisor/main.ts',
    },
  }),
]);
await buildWorkflows();
await chmod('dist/ouroboros.js', 0o755);
