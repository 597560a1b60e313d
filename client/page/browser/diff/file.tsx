/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useContext, useMemo, useRef, useState } from 'preact/hooks';
import { formatCount, plural } from '../../../../core/text.ts';
import type { Diff, FileDiff, Missing } from '../../data.ts';
import { PageContext } from '../context.ts';
import { fetchJson, reasonOf } from '../live.ts';
import { type Line, linesOf, type Piece, piecesOf } from './lines.ts';

export const FIRST_LINES = 300;
const MORE_LINES = 3000;
const LINE_CHARS = 2000;
/** What is shown on each side of a change in a long line. */
const CONTEXT_CHARS = 200;

export function Counts({ insertions, deletions }: Pick<FileDiff, 'insertions' | 'deletions'>): VNode {
  return (
    <span class="counts">
      <span class="good">+{insertions}</span> <span class="bad">−{deletions}</span>
    </span>
  );
}

/** `source` is the server's path for the diff that the file is in. */
export function File({ file, source, startsOpen }: { file: FileDiff; source: string; startsOpen: boolean }): VNode {
  const { printing } = useContext(PageContext);
  const [open, setOpen] = useState(startsOpen);
  const { path, renamedFrom, status, note, insertions, deletions } = file;
  return (
    <div class="file">
      <button type="button" class="opens" aria-expanded={open || printing} onClick={() => setOpen(!open)}>
        <code class="path">{renamedFrom ? `${renamedFrom} → ${path}` : path}</code>
        <span class="faint">{[status !== 'modified' && status, note].filter(Boolean).join(' · ')}</span>
        {insertions + deletions > 0 && <Counts {...file} />}
      </button>
      {(open || printing) && <Body file={file} source={source} />}
    </div>
  );
}

function Body({ file: start, source }: { file: FileDiff; source: string }): VNode {
  const { archive, task, printing } = useContext(PageContext);
  const [whole, setWhole] = useState<FileDiff | null>(null);
  const [problem, setProblem] = useState('');
  const [count, setCount] = useState(FIRST_LINES);
  const ref = useRef<HTMLDivElement>(null);
  const file = whole ?? start;
  const lines = useMemo(() => linesOf(file.hunks), [file]);
  const shown = printing ? lines : lines.slice(0, count);
  const hidden = lines.length - shown.length;
  const canLoad = file.cut && !archive && !whole;

  const showMore = async (): Promise<void> => {
    // The button may go, and the keyboard's focus must not go with it.
    ref.current?.focus({ preventScroll: true });
    setCount(shown.length + MORE_LINES);
    if (!canLoad) return;
    setProblem('Loading…');
    const diff = await fetchJson<Diff | Missing>(source, task, [['file', String(file.index)]]).catch((error) => ({
      missing: reasonOf(error),
    }));
    const found = 'files' in diff ? diff.files.find(({ path }) => path === file.path) : undefined;
    setWhole(found ?? null);
    setProblem('missing' in diff ? diff.missing : found ? '' : 'The change has moved on. Reload the page.');
  };

  return (
    <div ref={ref} tabIndex={-1}>
      <div class="diff">
        {shown.map((line, index) => (
          <Row key={index} line={line} />
        ))}
      </div>
      {(hidden > 0 || canLoad) && (
        <button type="button" class="link more" onClick={showMore}>
          {canLoad ? 'Show more of this file' : `Show more (${plural(hidden, 'line')} left)`}
        </button>
      )}
      {printing && canLoad && <p class="absent">Only the start of this file's change was loaded.</p>}
      {problem && <p class="absent">{problem}</p>}
      {file.cut && hidden === 0 && !canLoad && (
        <p class="absent">
          {archive
            ? 'The rest is left out to keep this file small. "ouroboros view" shows it.'
            : 'This change is over 16 MB. Read it with "git diff".'}
        </p>
      )}
    </div>
  );
}

const SIGNS: Partial<Record<Line['kind'], string>> = { added: '+', removed: '−' };

function Row({ line }: { line: Line }): VNode {
  const [all, setAll] = useState(false);
  const pieces = useMemo(() => piecesOf(line), [line]);
  const isLong = line.text.length > LINE_CHARS;
  return (
    <div class={line.kind}>
      <span class="number">{line.before}</span>
      <span class="number">{line.after}</span>
      <span class="sign">{SIGNS[line.kind]}</span>
      <code>
        {(isLong && !all ? shortened(pieces) : pieces).map(({ text, changed }, index) =>
          changed ? <mark key={index}>{text}</mark> : text,
        )}
        {isLong && (
          <button type="button" class="link" aria-expanded={all} onClick={() => setAll(!all)}>
            {all ? 'Show less' : `Show all ${formatCount(line.text.length)} characters`}
          </button>
        )}
      </code>
    </div>
  );
}

/** Keeps both ends of each piece, so that a change in the middle of a long line stays in view. */
function shortened(pieces: Piece[]): Piece[] {
  const keep = pieces.length > 1 ? CONTEXT_CHARS : LINE_CHARS / 4;
  return pieces.map(({ text, changed }) => ({
    text: text.length > 2 * keep ? `${text.slice(0, keep)} […] ${text.slice(-keep)}` : text,
    changed,
  }));
}
