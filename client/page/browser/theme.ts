import { recall, remember } from './remembered.ts';

export function restoreTheme(): void {
  const theme = recall('theme');
  if (theme === 'light' || theme === 'dark') document.documentElement.style.colorScheme = theme;
}

/** Switching back to the system's theme follows the system again. */
export function switchTheme(): void {
  const { style } = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const wanted = (style.colorScheme || system) === 'dark' ? 'light' : 'dark';
  style.colorScheme = wanted === system ? '' : wanted;
  remember('theme', style.colorScheme);
}
