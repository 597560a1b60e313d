const SEGMENT = String.raw`(?:[\p{L}\p{N}_.+~-]|%20)+`;
const PATH = `${SEGMENT}(?:/${SEGMENT})*/?`;
const HOST = '[a-zA-Z0-9][a-zA-Z0-9.-]*';
const USER = String.raw`\w[\w.-]*@`;

/** No form allows a password, a query, an escape, an option or a transport that runs a command. */
const FORMS = [
  String.raw`(?:https?|git)://${HOST}(?::\d+)?/${PATH}`,
  String.raw`ssh://(?:${USER})?${HOST}(?::\d+)?/${PATH}`,
  `(?:${USER})?${HOST}:(?!-)/?${PATH}`,
  `(?:file://)?/${PATH.replaceAll('%20', ' ')}`,
].map((form) => new RegExp(`^${form}$`, 'u'));

/** Whether git reads the URL literally, so that a glob over its text decides where git connects. */
export function isPlainRepository(url: string): boolean {
  return url.length <= 500 && FORMS.some((form) => form.test(url)) && !/(^|[/:])\.\.?(\/|$)/.test(url);
}

/** Holds a branch for each launch whose work could be pushed only after the run's own branch had moved on. */
export function lateBranchFolder(run: string): string {
  return `ouroboros-late/${run}`;
}
