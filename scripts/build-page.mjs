import { build } from 'esbuild';

/** Builds the run's page for the browser: dist/page.js and dist/page.css, which are inlined into every document. */
export function buildPage() {
  return build({
    entryPoints: [
      { in: 'client/page/browser/main.tsx', out: 'page' },
      { in: 'client/page/browser/styles/page.css', out: 'page' },
    ],
    outdir: 'dist',
    bundle: true,
    minify: true,
    format: 'iife',
    target: ['chrome123', 'firefox120', 'safari17.5'],
    // The Markdown parser's browser build decodes entities through innerHTML, which the page's policy forbids.
    conditions: ['worker'],
    logLevel: 'warning',
    metafile: true,
  });
}
