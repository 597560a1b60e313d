// Whatever is written into a harness's own folder may be obeyed by its next session outside the sandbox. So a turn gets
// a folder of the run's, with the user's settings in it, and only refreshed tokens ever go back.

import {
  closeSync,
  constants,
  copyFileSync,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { isMap } from '../../../core/is-map.ts';
import { listFolder, readText, writeWhole } from '../../store/files.ts';
import type { HarnessHome } from './policy.ts';

const SYNC_MS = 200;
const MAX_LOGIN_BYTES = 2 ** 20;

/** Fills `folder` for a turn. Returns what to hide of the user's own, and a function to call when the turn has ended. */
export function openHarnessHome(home: HarnessHome, folder: string): { hide: string[]; close(): void } {
  const { users, source, settings, files, login, history } = home;
  const taken = [...listFolder(source).filter((name) => settings.test(name)), login];
  const origins = { ...Object.fromEntries(taken.map((name) => [name, join(source, name)])), ...files };
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // The last turn's agent may have left settings of its own.
  const planted = listFolder(folder).filter((name) => settings.test(name));
  writeWhole(listOf(folder), [...planted, ...Object.keys(origins)].join('\0'));
  clearHarnessHome(folder);
  for (const [name, origin] of Object.entries(origins)) {
    const stat = statSync(origin, { throwIfNoEntry: false });
    if (stat?.isDirectory()) symlinkSync(realpathSync(origin), join(folder, name));
    else if (stat?.isFile()) copyFileSync(origin, join(folder, name), constants.COPYFILE_EXCL);
  }

  const original = join(source, login);
  const sync = existsSync(original) ? loginSync(realpathSync(original), join(folder, login)) : () => {};
  const timer = setInterval(sync, SYNC_MS);
  return {
    hide: listFolder(users).flatMap((name) => (name === login || history.test(name) ? join(users, name) : [])),
    close() {
      clearInterval(timer);
      sync();
      clearHarnessHome(folder);
    },
  };
}

/** Removes the copies of the login and the settings. The sessions stay. */
export function clearHarnessHome(folder: string): void {
  for (const name of (readText(listOf(folder)) ?? '').split('\0').filter(Boolean))
    rmSync(join(folder, name), { recursive: true, force: true });
}

function listOf(folder: string): string {
  return `${folder}.taken`;
}

/** A refresh ends the old token, so whichever side has refreshed the login, the other needs it at once. */
function loginSync(original: string, copy: string): () => void {
  let outside = readText(copy);
  let inside = outside;
  return () => {
    try {
      const [users, agents] = [readFileSync(original, 'utf8'), readPlainFile(copy)];
      if (users !== outside) {
        JSON.parse(users);
        writeWhole(copy, users, { mode: 0o600 });
        [outside, inside] = [users, users];
      } else if (agents !== inside) {
        const before: unknown = JSON.parse(users);
        const after = withNewTokens(before, JSON.parse(agents));
        if (JSON.stringify(after) !== JSON.stringify(before)) {
          const text = JSON.stringify(after, null, 2);
          writeWhole(original, text, { mode: 0o600, durable: true });
          outside = text;
        }
        inside = agents;
      }
    } catch {
      // One of them is half written, or gone.
    }
  };
}

/** The agent may have put a link or a pipe in the file's place. */
export function readPlainFile(file: string, maxBytes = MAX_LOGIN_BYTES): string {
  const fd = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stat = fstatSync(fd);
    return stat.isFile() && stat.size <= maxBytes ? readFileSync(fd, 'utf8') : '';
  } finally {
    closeSync(fd);
  }
}

const TOKEN_KEY = /token$|^access$|refresh$|expires/i;

/** No key is added or removed. A value that starts with `!` or `$` is a command or a variable to some harnesses. */
function withNewTokens(before: unknown, after: unknown, key = ''): unknown {
  if (isMap(before) && isMap(after)) {
    return Object.fromEntries(
      Object.entries(before).map(([name, old]) => [name, withNewTokens(old, after[name], name)]),
    );
  }
  const isToken = typeof after === 'number' || (typeof after === 'string' && /^\w[!-~]*$/.test(after));
  return TOKEN_KEY.test(key) && typeof before === typeof after && isToken ? after : before;
}
