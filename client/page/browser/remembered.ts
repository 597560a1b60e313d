// What the browser keeps between visits. Local storage belongs to one port; a cookie would go to every server on the host.

/** `null` too where storage is switched off. */
export function recall(key: string): string | null {
  try {
    return localStorage.getItem(`ouroboros.${key}`);
  } catch {
    return null;
  }
}

/** Whether it could be kept. */
export function remember(key: string, value: string): boolean {
  try {
    localStorage.setItem(`ouroboros.${key}`, value);
    return true;
  } catch {
    return false;
  }
}
