/** The text as a Markdown code block that nothing in it can close. */
export function fenced(text: string, language = ''): string {
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** At least `shortest` marks, and more than any run of them in the text. */
export function fenceFor(text: string, shortest: number, mark: '`' | '~' = '`'): string {
  const runs = text.match(new RegExp(`${mark}+`, 'g')) ?? [];
  return mark.repeat(runs.reduce((length: number, run) => Math.max(length, run.length + 1), shortest));
}
