import { spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { RETRY_MS } from './peers.ts';

/**
 * Starts a peer's loop. With `restart` it is started again whenever it fails, as a service manager would, and after
 * an exit of 0 if it `hasMore` to do.
 */
export function startPeer(site, [file, ...args], { restart = false, hasMore = () => false } = {}) {
  const log = join(site.folder, 'peer.log');
  let child = null;
  let timer = null;
  let exited = null;
  let running = false;
  let succeeded = false;

  function start() {
    const output = openSync(log, 'a');
    child = spawn(file, args, { cwd: site.root, env: site.env, stdio: ['ignore', output, output] });
    closeSync(output);
    running = true;
    exited = new Promise((resolve) => child.on('exit', resolve).on('error', resolve)).then((code) => {
      running = false;
      succeeded = code === 0 && !hasMore();
      if (restart && !succeeded) timer = setTimeout(start, RETRY_MS);
    });
  }

  /** Kills the loop's own process, and not the agent that it started. */
  const kill = () => child.kill('SIGKILL');

  async function stop() {
    kill();
    await exited;
    clearTimeout(timer);
  }

  start();
  onTestFinished(stop);
  return { kill, stop, running: () => running, hasEnded: () => succeeded, output: () => readFileSync(log, 'utf8') };
}

/** A peer that cannot run gets no figure. Why it could not goes to stderr. */
export function couldNotRun(name, error) {
  console.error(`${name} could not run: ${error.message}`);
  return 'could not run';
}
