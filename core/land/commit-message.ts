// Turns what an actor told the loop into a commit message for a reviewer.

import { clip, printable } from '../text.ts';

export interface Message {
  subject: string;
  body: string;
}

/** A message on the run's branch. One that the loop made has the actor's report for a body. */
interface Report {
  text: string;
  byLoop: boolean;
}

const LABEL =
  /^[\s>*_#-]*(subject|changed|evidence|not done|gave up|machine|fixes|question|next)[*_]*(?::[*_]*[ \t]*|\s*$)/i;
/** The loop's words, in phrases that a product seldom has a use for. */
const LOOP_TALK = new RegExp(
  [
    /\b(the|a|per) (critic|scribe)\b|\bcritic's\b|\bhand-?off\b|\bthe charter\b|\.ouroboros\b/,
    /\b(next|this|last|previous|one) (unit(?! tests?)|turn)\b|\bunit of work\b|\bnext actor\b/,
    /\b(iteration|round) \d+\b|\b(previous|last) iteration's\b|\b[rf]-\d{4,}\b|\bgap-[a-z]+-[a-z]/,
    /\b(done|open|remaining) criteri(on|a)\b|\bcriteri(on|a) (is|are) (now )?met\b|\bthe (goal|task) is\b/,
    /^(next[,:]|I(?: will|'ll| would)\b|let me know\b|(all )?done\W*$)|\?$|characters left out …\]/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);
const CONVENTIONAL = /^(feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(\([^)]*\))?!?: \S/;
const TRAILER = /^[A-Z][\w]*(-\w+)+: \S/;
const WIDTH = 72;
const MAX_BODY = 1200;

/** The first usable subject, and what each report says was changed. `fallbacks` are other subjects, best first. */
export function reviewerMessage(reports: Report[], fallbacks: string[]): Message {
  const parts = reports.map(({ text, byLoop }) => {
    const [subject = '', ...lines] = printable(text).trim().split('\n');
    return { subject: subject.trim(), lines, byLoop };
  });
  const isUsable = (subject: string): boolean => subject !== '' && !LOOP_TALK.test(subject);
  const subject = [...parts.map((part) => part.subject), ...fallbacks].find(isUsable) ?? fallbacks.at(-1) ?? '';
  const paragraphs = parts.flatMap((part) => {
    const said = part.byLoop ? changedIn(part.lines, part.subject) : part.lines;
    const body = paragraphsOf(said);
    return body.length === 0 && part.subject !== subject && isUsable(part.subject) ? [`${part.subject}.`] : body;
  });
  let room = MAX_BODY;
  const fitting = [...new Set(paragraphs)].filter((paragraph, at) => {
    room -= paragraph.length;
    return at === 0 || room >= 0;
  });
  return { subject: clip(subject, 100), body: fitting.map(wrap).join('\n\n') };
}

/** The `Changed` field; of a report with no fields, all but the line that became its subject. */
function changedIn(lines: string[], subject: string): string[] {
  const hasChanged = lines.some((line) => LABEL.exec(line)?.[1]?.toLowerCase() === 'changed');
  let isInside = !hasChanged;
  return lines.flatMap((line) => {
    const label = LABEL.exec(line)?.[1]?.toLowerCase();
    if (label) isInside = label === 'changed';
    const text = line.replace(LABEL, '');
    return isInside && text.replace(/^[\s#*`"]+|[\s*`".]+$/g, '') !== (subject || null) ? [text] : [];
  });
}

/** Paragraphs and lists, less code blocks, headings and the sentences that speak of the loop. */
function paragraphsOf(lines: string[]): string[] {
  const text = lines.join('\n').replace(/^\s*```[\s\S]*?(^\s*```.*$|(?![\s\S]))|^#+ .*$/gm, '');
  return text
    .split(/\n\s*\n/)
    .map((paragraph) =>
      paragraph
        .split(/\n(?=\s*(?:[-*]|\d+\.) |[A-Z]\w*(?:-\w+)+: )/)
        .map((item) => item.replace(/\s+/g, ' ').trim())
        .map((item) =>
          item
            .split(/(?<=[.!?])(?<!^\d+\.) /)
            .filter((sentence) => !LOOP_TALK.test(sentence))
            .join(' '),
        )
        .filter((item) => /\p{L}/u.test(item))
        .join('\n'),
    )
    .filter(Boolean);
}

function wrap(paragraph: string): string {
  const wrapItem = (item: string): string => {
    const lines = item.match(new RegExp(`\\S.{0,${WIDTH - 3}}(?= |$)|\\S+`, 'g')) ?? [];
    return TRAILER.test(item) ? item : lines.join(/^[-*] /.test(item) ? '\n  ' : '\n');
  };
  return paragraph.split('\n').map(wrapItem).join('\n');
}

export function usesConventionalCommits(subjects: string[]): boolean {
  return subjects.filter((subject) => CONVENTIONAL.test(subject)).length * 2 > subjects.length;
}

const TYPE_BY_FILES: [type: string, files: RegExp][] = [
  ['docs', /\.(md|mdx|rst|adoc)$|^docs?\//i],
  ['test', /(^|\/)(tests?|spec|__tests__)\/|[._](test|spec)\.\w+$|(^|\/)test_[^/]*$/],
  ['ci', /^\.(github\/workflows|circleci|ci)\/|^\.gitlab-ci\.yml$/],
  ['chore', /^\.ouroboros\//],
];
const TYPE_BY_VERB: [type: string, verb: RegExp][] = [
  ['revert', /^revert\b/i],
  ['fix', /^(fix|correct|repair|prevent|avoid|stop|guard|resolve)/i],
  ['perf', /^(speed|optimi[sz]e|cache)|\bfaster\b/i],
  ['refactor', /^(refactor|rename|move|extract|simplify|split|inline|clean|tidy|adapt)/i],
  ['chore', /^(bump|upgrade|update|remove|delete)\b/i],
];

/** The subject as Conventional Commits has it. The type is a guess from the files and the verb. */
export function conventionalSubject(subject: string, files: string[]): string {
  if (CONVENTIONAL.test(subject) || subject.startsWith('Merge ')) return subject;
  const byFiles = TYPE_BY_FILES.find(([, kind]) => files.length > 0 && files.every((file) => kind.test(file)));
  const byVerb = TYPE_BY_VERB.find(([, verb]) => verb.test(subject));
  const [type] = (byVerb?.[0] === 'revert' ? byVerb : (byFiles ?? byVerb)) ?? ['feat'];
  const rest = subject.replace(/^Revert "(.*)"$/, '$1').replace(type === 'fix' ? /^Fix (?=\S)/ : /^$/, '');
  return `${type}: ${rest.replace(/^\p{Lu}(?=\p{Ll})/u, (letter) => letter.toLowerCase())}`;
}
