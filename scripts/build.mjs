// Builds dist/: one bundle per process, with prompts and other text inlined, so that a running host needs no source.

import { createHash } from 'node:crypto';
import { chmod, copyFile, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { build, transform } from 'esbuild';
import { buildPage } from './build-page.mjs';
import { bundleSandbox, copySandboxFiles, sandboxApart } from './bundle-sandbox.mjs';
import { bundleSdk, copySdkFiles, SDK_ENTRY_POINTS } from './bundle-sdk.mjs';
import { writeLicences } from './licences.mjs';

// A process keeps its source in memory, at two bytes a character if one comment is not ASCII. Names stay, for stack traces.
const compact = { minifyWhitespace: true, legalComments: 'none', lineLimit: 200 };

const shared = {
  ...compact,
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  outdir: 'dist',
  plugins: [bundleSdk, sandboxApart],
  // cron-parser would bring in luxon's CommonJS build as a second copy.
  alias: { luxon: fileURLToPath(import.meta.resolve('luxon')) },
  loader: { '.md': 'text' },
  // Bundled CommonJS packages expect these of Node.
  banner: { js: "import { createRequire as $$r } from 'node:module'; const require = $$r(import.meta.url);" },
  define: { __dirname: 'import.meta.dirname', __filename: 'import.meta.filename' },
  logLevel: 'warning',
  logOverride: { 'require-resolve-not-external': 'silent' },
  metafile: true,
};

// Split with the other commands, `status` would load forty chunks, and the parts of zod that only they use.
const statusApart = {
  name: 'status-apart',
  setup: (on) =>
    on.onResolve({ filter: /commands\/status\.ts$/ }, ({ kind }) =>
      kind === 'dynamic-import' ? { path: './status.js', external: true } : undefined,
    ),
};

/** Gives the paths of the files that went into the bundle, which webpack uses as their ids. */
async function buildWorkflows() {
  const { code } = await bundleWorkflowCode({
    workflowsPath: fileURLToPath(new URL('../workflows/index.ts', import.meta.url)),
    payloadConverterPath: fileURLToPath(new URL('../workflows/payload-converter.ts', import.meta.url)),
    logger: new DefaultLogger('WARN'),
  });
  // The SDK needs its first line and an inline source map, but not the sources in that map.
  const banner = code.slice(0, code.indexOf('\n'));
  const small = await transform(code, { ...compact, banner, sourcemap: 'inline', sourcesContent: false });
  await writeFile('dist/workflows.js', small.code);
  return [...code.matchAll(/^\/\*\*\*\/ "(\..+?)"/gm)].map(([, path]) => path);
}

/** A running host compares this id with a command's to learn that it has been upgraded. */
async function describeBuild() {
  const manifest = await readFile('package.json', 'utf8');
  const hash = createHash('sha256').update(manifest);
  for (const name of (await readdir('dist', { recursive: true })).sort()) {
    if ((await stat(`dist/${name}`)).isFile()) hash.update(name).update(await readFile(`dist/${name}`));
  }
  const id = hash.digest('hex').slice(0, 16);
  await writeFile('dist/build.json', JSON.stringify({ id, version: JSON.parse(manifest).version }));
}

await rm('dist', { recursive: true, force: true });
const bundles = await Promise.all([
  buildPage(),
  // CommonJS, so that it can be loaded on demand without an await.
  build({
    ...shared,
    entryPoints: ['activities/store/encodings.cjs'],
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    banner: {},
    define: {},
  }),
  // Split, so that a command loads only its own code.
  build({
    ...shared,
    entryPoints: { ouroboros: 'client/main.ts' },
    plugins: [bundleSdk, sandboxApart, statusApart],
    splitting: true,
    // For ink: it names a debugger that is not installed, and React's development build hoards timing marks.
    external: ['react-devtools-core'],
    define: { ...shared.define, 'process.env.NODE_ENV': '"production"' },
  }),
  build({
    ...shared,
    entryPoints: { status: 'client/commands/status.ts' },
    splitting: true,
    chunkNames: 'status-[hash]',
  }),
  build({
    ...shared,
    entryPoints: {
      ...SDK_ENTRY_POINTS,
      host: 'worker/host/main.ts',
      worker: 'worker/main.ts',
      alerts: 'worker/alerts-main.ts',
      'demo-agent': 'client/demo/agent.ts',
      supervisor: 'activities/agents/supervisor.ts',
      'flow-runner': 'activities/process/flow/main.ts',
      'flow-imports': 'activities/process/flow/imports.ts',
      'job-copy': 'activities/jobs/copy-main.ts',
      sandboxed: 'activities/process/sandbox/main.ts',
    },
  }),
  build({ ...shared, entryPoints: { sandbox: 'activities/process/sandbox/confine.ts' }, plugins: [bundleSandbox] }),
]);
writeLicences([...bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs)), ...(await buildWorkflows())]);
await copySdkFiles('dist');
await copySandboxFiles('dist');
await copyFile('core/flows/user/api.ts', 'dist/index.d.ts');
await chmod('dist/ouroboros.js', 0o755);
await describeBuild();
