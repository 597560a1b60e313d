import type { Nodes } from 'mdast';
import { flakyChecks } from '../journal/facts/checks.ts';
import { deletedBranch } from '../journal/facts/deleted-branch.ts';
import { metricWords } from '../journal/facts/metric.ts';
import { endedIterations } from '../journal/facts/progress.ts';
import { isUnpushed } from '../journal/select.ts';
import type { CriterionView, IterationView, RunView } from '../journal/view.ts';
import { staysInTree } from '../loop/iteration-outcome.ts';
import { plural } from '../text.ts';
import { type Blocks, code, item, latest, leftOut, section, text } from './markdown.ts';
import { MAX_DEPTH, parseMarkdown } from './parse-markdown.ts';
import { type BranchFacts, lineCounts, numbered, type Sources, shortHash, titled } from './sources.ts';

const FILES_NAMED = 5;
const FLAKES_NAMED = 5;

export function criteriaSection({ view }: Sources): Blocks {
  const group = (heading: string, belongs: (criterion: CriterionView) => boolean): Blocks => {
    const items = view.criteria.filter(belongs).map(({ text: wording, met, metIn, evidence, checked }) => {
      const how = metIn === null ? '' : `${numbered(view, metIn)}${checked ? '' : ", in the critic's judgement"}. `;
      return item(`[${met ? 'x' : ' '}] ${text(wording)}`, `${how}${text(evidence)}`.trim());
    });
    return items.length > 0 ? [heading, items.join('\n')] : [];
  };
  return section('Criteria', [
    ...group('Met by this run:', ({ met, metIn }) => met && metIn !== null),
    ...group('Still open:', ({ met }) => !met),
    ...group("Met without this run's work:", ({ met, metIn }) => met && metIn === null),
  ]);
}

export function landedSection({ view, git, max }: Sources): Blocks {
  const deleted = deletedBranch(view);
  const stayed = endedIterations(view).filter(({ outcome }) => staysInTree(outcome));
  const kept = stayed.filter(({ n }) => n > (deleted?.n ?? 0));
  const earlier = stayed.slice(0, stayed.length - kept.length).map((iteration) => item(landedLine(view, iteration)));
  const landed = kept.filter((iteration) => !isUnpushed(view, iteration));
  const unpushed = kept.slice(landed.length).map((iteration) => item(landedLine(view, iteration)));
  const shown = mostImportant(view, landed, max);
  const metric = metricWords(view);
  const summary = plainParagraphs(view.summary).map((paragraph) => `> ${text(paragraph, 1200)}`);
  const blocks = section(view.branch ? 'What landed' : 'What was done', [
    summary.join('\n>\n'),
    [git && sizeOf(git), checksOf(view, landed), flakesOf(view), metric && `Metric: ${metric}.`]
      .filter(Boolean)
      .join(' '),
    shown.map((iteration) => item(landedLine(view, iteration))).join('\n') ||
      `No change has been ${unpushed.length > 0 ? 'pushed' : 'kept'}.`,
    leftOut(landed.length - shown.length, view.branch ? 'smaller' : 'earlier'),
  ]);
  const gone = earlier.length > 0 && [
    'The branch was deleted after this work, and the run began a new one. You have these changes only if you merged them first.',
    ...latest(earlier, max),
    deleted?.restore && `To restore them: ${code(deleted.restore)}`,
  ];
  return [...blocks, ...section('Not pushed', [unpushed.join('\n')]), ...section('On the deleted branch', gone || [])];
}

/** The size of the branch, and how its checks last went. */
export function branchSummary({ view, git }: Sources): string {
  const landed = view.iterations.filter(({ outcome }) => staysInTree(outcome));
  return [git && sizeOf(git), checksOf(view, landed)].filter(Boolean).join(' ');
}

/** Picks those that met a criterion, then the largest, then the latest. Returns them in iteration order. */
function mostImportant(view: RunView, landed: IterationView[], max: number): IterationView[] {
  const meeting = new Set(view.criteria.map(({ metIn }) => metIn));
  const size = ({ work }: IterationView): number => (work?.product ? work.insertions + work.deletions : 0);
  return landed
    .toSorted((a, b) => Number(meeting.has(b.n)) - Number(meeting.has(a.n)) || size(b) - size(a) || b.n - a.n)
    .slice(0, max)
    .sort((a, b) => a.n - b.n);
}

function landedLine(view: RunView, iteration: IterationView): string {
  const { n, work, outcome, ruled } = iteration;
  const fix =
    outcome === 'kept' &&
    ruled?.verdict === 'revise' &&
    view.iterations.find((later) => later.ruled?.alongWith.includes(n));
  const facts = [
    work && shortHash(work.commit),
    work && lineCounts(work),
    outcome === 'held' && '**held**',
    fix && `kept with its fix in iteration ${fix.n}`,
  ].filter(Boolean);
  return `${titled(view, iteration)}${facts.length > 0 ? ` (${facts.join(', ')})` : ''}`;
}

function sizeOf({ commits, files }: BranchFacts): string {
  const sum = (key: 'insertions' | 'deletions'): number => files.reduce((total, file) => total + file[key], 0);
  const lines = lineCounts({ insertions: sum('insertions'), deletions: sum('deletions') });
  const named = files.slice(0, FILES_NAMED).map(({ path }) => code(path));
  const which = files.length > 0 ? `${files.length > FILES_NAMED ? ', most of all' : ':'} ${named.join(', ')}` : '';
  return `The branch has ${plural(commits, 'commit')}. Outside \`.ouroboros/\` it changes ${plural(files.length, 'file')} (${lines})${which}.`;
}

function checksOf(view: RunView, landed: IterationView[]): string | null {
  const last = landed.findLast(({ checks, launch }) => checks.length > 0 && launch === view.launch);
  const checks = (last ?? view.baseline).checks.filter(({ kind }) => kind === 'check');
  const words = { passed: 'passed', failed: '**failed**', timeout: '**timed out**' };
  if (checks.length === 0) return null;
  return `Checks, when last run on it: ${checks.map(({ name, status }) => `${text(name, 80)} ${words[status]}`).join(', ')}.`;
}

function flakesOf(view: RunView): string | null {
  const flakes = flakyChecks(view).map(({ name, iterations }) => {
    const latest = iterations.slice(-FLAKES_NAMED).join(', ');
    const when =
      iterations.length > FLAKES_NAMED
        ? `${iterations.length} times, last in iterations ${latest}`
        : `iteration${iterations.length > 1 ? 's' : ''} ${latest}`;
    return `${text(name, 100)} (${iterations.length > 0 ? when : 'at a baseline'})`;
  });
  return flakes.length > 0 ? `**Flaky checks**, which both passed and failed on one tree: ${flakes.join('; ')}.` : null;
}

/** The prose of the scribe's Markdown, without its markup. Its tables and code blocks are for the run's page. */
function plainParagraphs(markdown: string): string[] {
  const tree = parseMarkdown(markdown);
  return (tree ? paragraphsOf(tree, 0) : markdown.split('\n\n')).filter((paragraph) => paragraph.trim() !== '');
}

function paragraphsOf(node: Nodes, depth: number): string[] {
  if (node.type === 'paragraph' || node.type === 'html' || depth > MAX_DEPTH) return [wordsOf(node, depth)];
  return 'children' in node ? node.children.flatMap((child) => paragraphsOf(child, depth + 1)) : [];
}

function wordsOf(node: Nodes, depth: number): string {
  if (depth > MAX_DEPTH) return '…';
  if (node.type === 'inlineCode') return `\`${node.value}\``;
  if ('value' in node) return node.value;
  return 'children' in node ? node.children.map((child) => wordsOf(child, depth + 1)).join('') : ' ';
}
