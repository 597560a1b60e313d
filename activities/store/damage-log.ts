import { existsSync, renameSync } from 'node:fs';
import { digest } from './digest.ts';
import { listFolder, readText, writeWhole } from './files.ts';
import { homePath } from './home.ts';

/** A damaged file that was set aside as `saved`, and the sentences that tell the user so. */
export interface Damage {
  saved: string;
  text: string;
}

const UNTOLD = '.untold';

/** Whichever process finds the damage, the user's next command tells of it. */
export function noteSetAside(saved: string, text: string): void {
  writeWhole(homePath('damaged', digest(saved, 16) + UNTOLD), `${saved}\0${text}`, { mode: 0o600 });
}

/** The files that are set aside now. To delete one is to dismiss it. */
export function damagedFiles(): Damage[] {
  const names = listFolder(homePath('damaged')).filter((name) => !name.endsWith('.tmp'));
  return names.map(read).filter(({ saved }) => existsSync(saved));
}

/** What no command has told yet. Each is given once, unless the home is read-only. */
export function takeUntoldDamage(): string[] {
  const untold = listFolder(homePath('damaged')).filter((name) => name.endsWith(UNTOLD));
  return untold.flatMap((name) => {
    const { text } = read(name);
    try {
      renameSync(homePath('damaged', name), homePath('damaged', name.slice(0, -UNTOLD.length)));
    } catch {}
    return text || [];
  });
}

function read(name: string): Damage {
  const [saved = '', text = ''] = (readText(homePath('damaged', name)) ?? '').split('\0');
  return { saved, text };
}
