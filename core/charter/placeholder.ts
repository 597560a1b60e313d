/** The blanks of template.md all start the same way. */
const BLANK = /<fill in\b/i;
/** What other templates, the Python Ouroboros's among them, leave to be replaced. */
const STAND_IN = /^(\.{3}|…|todo|tbd|\(one paragraph\. what and why\. priorities in order\.\))$/i;

export function isPlaceholder(text: string): boolean {
  return BLANK.test(text) || STAND_IN.test(text);
}
