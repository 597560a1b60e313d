import { randomInt } from 'node:crypto';
import { createServer, type Server } from 'node:net';
import * as z from 'zod/mini';
import { homePath } from '../../activities/store/home.ts';
import { readStored, writeStored } from '../../activities/store/stored-file.ts';

export interface Ports {
  grpc: number;
  ui: number;
}

let guard: Server | null = null;

/**
 * The ports that this home had last, else 7233 and 8233, else others below the range that the system hands out.
 * A server binds its ports a moment after they are chosen, so the host holds a third one, to keep other homes off.
 */
export async function reservePorts(): Promise<Ports> {
  const file = homePath('server', 'ports.json');
  const last = readStored(file, z.object({ grpc: z.number() }))?.grpc;
  const others = Array.from({ length: 100 }, () => randomInt(17_000, 18_000));
  for (const grpc of [last ?? 7233, 7233, ...others]) {
    await close(guard);
    guard = await listen(grpc + 2000);
    const ports = { grpc, ui: grpc + 1000 };
    if (!guard || !(await isFree(ports.grpc)) || !(await isFree(ports.ui))) continue;
    if (grpc !== last) writeStored(file, ports);
    return ports;
  }
  throw new Error('no port is free on 127.0.0.1');
}

async function isFree(port: number): Promise<boolean> {
  const server = await listen(port);
  await close(server);
  return server !== null;
}

function listen(port: number): Promise<Server | null> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy());
    server.on('error', () => resolve(null)).listen(port, '127.0.0.1', () => resolve(server));
  });
}

function close(server: Server | null): Promise<unknown> {
  return new Promise((resolve) => (server ? server.close(resolve) : resolve(null)));
}
