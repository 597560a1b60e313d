import { execa } from 'execa';

/** Opens a URL if the terminal has a desktop. The caller also prints it, so failure is harmless. */
export function openInBrowser(url: string): void {
  const { DISPLAY, WAYLAND_DISPLAY, SSH_CONNECTION } = process.env;
  const onMac = process.platform === 'darwin';
  const hasDesktop = onMac ? !SSH_CONNECTION : Boolean(DISPLAY || WAYLAND_DISPLAY);
  // An address may come from another machine's snapshot, and these programs open files and applications too.
  if (!process.stdout.isTTY || !hasDesktop || !/^https?:\/\//.test(url)) return;
  execa(onMac ? 'open' : 'xdg-open', [url], { stdio: 'ignore', detached: true, reject: false }).unref();
}
