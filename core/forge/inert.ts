// A forge acts on some text: it notifies whoever is mentioned, closes issues, and skips CI. An agent's words must not.

const REPOSITORY = String.raw`[\w.-]+/[\w.-]+`;
const ISSUE = String.raw`(?:${REPOSITORY})?#\d+|GH-\d+|https?://[^\s/]+/\S*?/(?:issues|pull)/\d+`;
// GitHub's keywords, and those that GitLab adds.
const KEYWORD = '(?:clos|resolv)(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|implement(?:s|ed|ing)?';
const BETWEEN = String.raw`[\s:*_\x60<[(]*`;
const CLOSING = new RegExp(
  String.raw`(?<![a-z])((?:${KEYWORD})${BETWEEN}(?:issues?\s+)?)((?:${ISSUE})(?:(?:,|\s|and)+(?:${ISSUE}))*)`,
  'gi',
);
const MENTION = /(?<![A-Za-z0-9])@(?=[A-Za-z0-9_])/g;
const SKIP_CI = /\[((?:skip[ -](?:ci|actions))|(?:ci|actions)[ -]skip|no ci)\]/gi;
const ACTED_ON_TRAILER = /^([ \t]*(?:skip-checks|co-authored-by|on-behalf-of)):/gim;

/** `Fixes #12` becomes `Fixes no. 12`. It is needed in Markdown too, which a squash merge makes a commit message. */
export function closingNothing(text: string): string {
  return text.replace(CLOSING, (_all, keyword: string, issues: string) => {
    return keyword + issues.replace(new RegExp(ISSUE, 'gi'), spelledOut);
  });
}

/** For a commit message or a title, where there are no code spans to hide behind. */
export function inert(text: string): string {
  return closingNothing(text).replace(MENTION, '(at)').replace(SKIP_CI, '($1)').replace(ACTED_ON_TRAILER, '$1');
}

function spelledOut(issue: string): string {
  const [, repository, number] =
    /^(?:https?:\/\/[^/]+\/)?(.*?)(?:#|GH-|(?:\/-)?\/(?:issues|pull)\/)(\d+)$/i.exec(issue) ?? [];
  return `no. ${number}${repository ? ` of ${repository}` : ''}`;
}
