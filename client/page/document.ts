import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { builtFile } from '../../activities/store/installation.ts';
import { printable } from '../../core/text.ts';
import type { Boot } from './data.ts';

/** The page as one document, with a CSP that allows only its own script and style. */
export function pageDocument(boot: Boot): { html: string; policy: string } {
  const script = readFileSync(builtFile('page.js'), 'utf8');
  const style = readFileSync(builtFile('page.css'), 'utf8');
  const policy = [
    "default-src 'none'",
    `script-src ${hashSource(script)}`,
    `style-src ${hashSource(style)}`,
    'img-src data:',
    `connect-src ${boot.archive ? "'none'" : "'self'"}`,
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ].join('; ');
  const html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>Ouroboros</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<style>${style}</style>
</head>
<body>
<noscript>This page needs JavaScript. "ouroboros report" prints the run as text.</noscript>
<div id="page"></div>
<script id="boot" type="application/json">${serialize(boot)}</script>
<script>${script}</script>
</body>
</html>
`;
  return { html, policy };
}

const ICON =
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path d="M19.8 8.4A8.6 8.6 0 1 1 13.5 3.5" fill="none" stroke="#15936f" stroke-width="3" stroke-linecap="round"/><circle cx="14.5" cy="4" r="3.2" fill="#15936f"/></svg>';

function hashSource(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}

/** JSON for the browser: no escape sequences or direction overrides, and no "<" that could end the element it is in. */
export function serialize(value: unknown): string {
  return JSON.stringify(value, (_, item) => (typeof item === 'string' ? printable(item) : item)).replaceAll(
    '<',
    '\\u003c',
  );
}
