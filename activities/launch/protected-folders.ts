import { homedir } from 'node:os';
import { join } from 'node:path';

const PROTECTED = ['Documents', 'Desktop', 'Downloads'];

/** macOS grants these folders to the terminal, and a host that outlives the terminal can lose them. */
export function protectedFolderNotes(checkout: string, platform = process.platform, home = homedir()): string[] {
  if (platform !== 'darwin') return [];
  // The usual file system there ignores case.
  const holds = (name: string): boolean => `${checkout}/`.toLowerCase().startsWith(join(home, name, '/').toLowerCase());
  return PROTECTED.filter(holds).map(
    (name) =>
      `This checkout is in ~/${name}, which macOS can close to the background host once the terminal quits or the machine restarts. Move it, as to ~/code, or give Full Disk Access to ${process.execPath}.`,
  );
}
