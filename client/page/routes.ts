import { digest } from '../../activities/store/digest.ts';
import { changeWith, whyNotUndoable } from '../../core/journal/facts/undos.ts';
import { iterationOf } from '../../core/journal/select.ts';
import type { Boot, Parts, Update } from './data.ts';
import { pageDocument, serialize } from './document.ts';
import { detailOf } from './model/detail.ts';
import type { Reader } from './reader.ts';

export interface Reply {
  status: number;
  type: string;
  body: string;
  policy?: string;
}

const DIFF_CHARS = 400_000;
const ROUTE = /^\/(?:(details|diffs|records)\/([\w-]+)|update|details|change)?$/;

/** Every route that reads. A request can name only an iteration, a record or a place in a diff, never a file. */
export async function route(
  reader: Reader,
  path: string,
  query: URLSearchParams,
  access: Boot['access'],
): Promise<Reply> {
  const [known, kind, key = ''] = ROUTE.exec(path) ?? [];
  if (!known) return NOT_FOUND;
  const part = query.has('file') ? { index: Number(query.get('file')) } : { chars: DIFF_CHARS };
  if (path === '/change') return json(await reader.change(part));
  const { view, parts, repository } = await reader.read();
  if (kind === 'records') return json(repository.record(key));
  if (kind) {
    const iteration = iterationOf(view, Number(key));
    if (!iteration) return NOT_FOUND;
    if (kind === 'diffs') return json(await repository.diff(iteration.work, part));
    const undoes = whyNotUndoable(view, iteration.n) ? undefined : changeWith(view, iteration.n).map(({ n }) => n);
    return json({ ...detailOf(view, iteration), undoes });
  }
  if (path === '/details')
    return json(Object.fromEntries(view.iterations.map((each) => [each.n, detailOf(view, each)])));
  if (path === '/update') return json(updateSince(parts, query.getAll('known')));
  const { html, policy } = pageDocument({ ...updateSince(parts, []), parts, archive: null, access });
  return { status: 200, type: 'text/html', body: html, policy };
}

export function plain(status: number, text: string): Reply {
  return { status, type: 'text/plain', body: `${text}\n` };
}

const NOT_FOUND = plain(404, 'There is no such page.');

function json(value: unknown): Reply {
  return { status: 200, type: 'application/json', body: serialize(value) };
}

function updateSince(parts: Parts, known: string[]): Update {
  const tagged = Object.entries(parts).map(([name, part]) => ({ name, part, tag: tagOf(name, part) }));
  const changed = tagged.filter(({ tag }) => !known.includes(tag)).map(({ name, part }) => [name, part]);
  return { tags: tagged.map(({ tag }) => tag), parts: Object.fromEntries(changed) };
}

const tags = new WeakMap<object, string>();

/** The memory and the figures are large, and stay the same objects until they are read again. */
function tagOf(name: string, part: object): string {
  const tag = tags.get(part) ?? digest(name + JSON.stringify(part), 12);
  tags.set(part, tag);
  return tag;
}
