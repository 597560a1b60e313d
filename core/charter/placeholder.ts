/** The blanks of template.md all start the same way. */
const BLANK = /<fill in\b/i;
/** Placeholders from other templates, including the Python Ouroboros's. */
const OTHER_PLACEHOLDER = /^(\.{3}|…|todo|tbd|\(one paragraph\. what and why\. priorities in order\.\))$/i;

export function isPlaceholder(text: string): boolean {
  return BLANK.test(text) || OTHER_PLACEHOLDER.test(text);
}
