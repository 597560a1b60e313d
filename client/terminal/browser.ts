import { execa } from 'execa';

/** Opens a web address for a person at a terminal with a desktop. The caller prints it too, so a failure is no loss. */
export function openInBrowser(url: string): void {
  const { DISPLAY, WAYLAND_DISPLAY, SSH_CONNECTION } = process.env;
  const onMac = process.platform === 'darwin';
  const hasDesktop = onMac ? !SSH_CONNECTION : Boolean(DISPLAY || WAYLAND_DISPLAY);
  // An address may come from another machine's snapshot, and these programs open files and applications too.
  if (!process.stdout.isTTY || !hasDesktop || !/^https?:\/\//.test(url)) return;
  execa(onMac ? 'open' : 'xdg-open', [url], { stdio: 'ignore', detached: true, reject: false }).unref();
}
