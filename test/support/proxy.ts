import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { onTestFinished } from 'vitest';

const AUTHORIZATION = `Basic ${Buffer.from('user:p@ss word').toString('base64')}`;

/** A proxy that wants a password, and takes every host to be this machine. `asked` has each `host:port`. */
export async function loopbackProxy() {
  const [asked, sockets] = [[], new Set()];
  const server = createServer((incoming, response) => {
    if (incoming.headers['proxy-authorization'] !== AUTHORIZATION) return void response.writeHead(407).end();
    const { host, port, pathname: path } = new URL(incoming.url);
    asked.push(host);
    const { method, headers } = incoming;
    const forward = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    incoming.pipe(request({ host: '127.0.0.1', port, path, method, headers }, forward));
  });
  server.on('connection', (socket) => sockets.add(socket));
  server.on('connect', ({ url, headers }, outer) => {
    if (headers['proxy-authorization'] !== AUTHORIZATION) return void outer.end('HTTP/1.1 407 No\r\n\r\n');
    asked.push(url);
    const inner = connect(Number(url.split(':').at(-1)), '127.0.0.1', () => {
      outer.write('HTTP/1.1 200 OK\r\n\r\n');
      outer.pipe(inner).pipe(outer);
    });
    outer.on('error', () => inner.destroy()).on('close', () => inner.destroy());
    inner.on('error', () => outer.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(close);
  const reopen = () => server.listen(port, '127.0.0.1');
  return { url: `http://user:p%40ss%20word@127.0.0.1:${port}`, asked, close, reopen };
}
