import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { h } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { builtFile } from '../../activities/store/installation.ts';
import { printable } from '../../core/text.ts';
import type { Boot } from './data.ts';
import { renderSummary } from './summary.tsx';

interface Document {
  html: string;
  policy: string;
}

export const NEEDS_TOKEN = 'This needs the token that "ouroboros view" printed, which is new each time it starts.';

/** The page as one document. Its summary is drawn already, for a reader that runs no script. */
export function pageDocument(boot: Boot): Document {
  const data = serialize(boot);
  const summary = renderSummary(JSON.parse(serialize({ ...boot.parts, memory: { missing: '' }, figures: [] })));
  const body = `<div id="page">${summary}</div>\n<script id="boot" type="application/json">${data}</script>`;
  return documentOf(boot.parts.overview.run, body, boot.archive ? "'none'" : "'self'");
}

/** For a request without the token, such as an alert's link. Its script goes on with the token that the browser has kept. */
export function lockedDocument(): Document {
  return documentOf(
    'No token',
    `<main id="locked"><h1>No token</h1><p>${NEEDS_TOKEN} Open that URL in this browser once, and links to the page will work.</p></main>`,
    "'none'",
  );
}

/** Its CSP allows only its own script and style. */
function documentOf(title: string, body: string, connect: string): Document {
  const script = readFileSync(builtFile('page.js'), 'utf8');
  const style = readFileSync(builtFile('page.css'), 'utf8');
  const policy = [
    "default-src 'none'",
    `script-src ${hashSource(script)}`,
    `style-src ${hashSource(style)}`,
    'img-src data:',
    `connect-src ${connect}`,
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
${renderToString(h('title', null, `${printable(title)} · Ouroboros`))}
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<style>${style}</style>
</head>
<body>
${body}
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
