import { digest } from '../../activities/store/digest.ts';
import { iterationOf } from '../../core/journal/select.ts';
import type { Parts, Update } from './data.ts';
import { pageDocument, serialize } from './document.ts';
import { detailOf } from './model/detail.ts';
import type { Reader } from './reader.ts';

export interface Reply {
  status: number;
  type: string;
  body: string;
  policy?: string;
}

const DIFF_CHARS = 200_000;

/** Every route. A request can name only an iteration number or a record id, never a file. */
export async function route(reader: Reader, path: string, query: URLSearchParams): Promise<Reply> {
  const [, kind, key = ''] = /^\/(?:(details|diffs|records)\/([\w-]+)|update)?$/.exec(path) ?? [];
  if (!kind && path !== '/' && path !== '/update') return NOT_FOUND;
  const { view, parts, repository } = await reader.read();
  if (kind === 'records') return json(repository.record(key));
  if (kind) {
    const iteration = iterationOf(view, Number(key));
    if (!iteration) return NOT_FOUND;
    return json(kind === 'diffs' ? await repository.diff(iteration.work, DIFF_CHARS) : detailOf(iteration));
  }
  if (path === '/update') return json(updateSince(parts, query.getAll('known')));
  const { html, policy } = pageDocument({ ...updateSince(parts, []), parts, archive: null });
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
