import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { canSandbox } from './programs.ts';

export const hasSandbox = canSandbox();

/** An HTTP server on loopback that answers with `words`, also as a proxy. `asked` has each URL or tunnel requested. */
export async function serve(words) {
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    response.end(typeof words === 'function' ? words(request) : words);
  });
  server.on('connect', (request, socket) => {
    asked.push(request.url);
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    server.emit('connection', socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address();
  return { port, url: `http://127.0.0.1:${port}`, asked };
}

/** A shell script that prints `NAME=yes` or `NAME=no` for each of these commands, by its exit code. */
export function attempts(commands) {
  const line = ([name, command]) => `if (${command}) >/dev/null 2>&1; then echo ${name}=yes; else echo ${name}=no; fi`;
  return Object.entries(commands).map(line).join('\n');
}

/** The names of the attempts that succeeded, and of those that did not. */
export function resultsOf(output) {
  const named = (word) =>
    [...output.matchAll(new RegExp(`(?:^|\\\\n|\\W)(\\w+)=${word}`, 'g'))].map(([, name]) => name);
  return { yes: named('yes'), no: named('no') };
}
