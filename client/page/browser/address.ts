import { type Context, createContext } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';

const KEYS = ['task', 'tasks', 'state', 'change', 'search', 'outcome', 'iteration', 'claim', 'record'] as const;
type Key = (typeof KEYS)[number];

/**
 * The reader's place. It is kept in the URL's fragment, which a saved file has too: `#task=parser&iteration=2,5`.
 * The key that was set last is the one that a reload scrolls to.
 */
export type Address = Partial<Record<Key, string>>;

export interface Navigation {
  address: Address;
  /** Rises when the reader arrives at an address, and not when a control changes it in place. */
  visit: number;
  go(address: Address): void;
  /** Sets keys, or with `null` removes them. `replace` adds no step to the browser's history. */
  change(keys: Partial<Record<Key, string | null>>, replace?: boolean): void;
}

export const AddressContext: Context<Navigation> = createContext<Navigation>({
  address: {},
  visit: 0,
  go() {},
  change() {},
});

export function useNavigation(): Navigation {
  const [place, setPlace] = useState(() => ({ address: parse(location.hash), visit: 0 }));
  useEffect(() => {
    const arrive = (): void => setPlace(({ visit }) => ({ address: parse(location.hash), visit: visit + 1 }));
    addEventListener('popstate', arrive);
    return () => removeEventListener('popstate', arrive);
  }, []);
  return useMemo(() => {
    const move = (address: Address, visit: number, replace: boolean): void => {
      const href = hrefOf(address);
      const method = replace || href === (location.hash || '#') ? 'replaceState' : 'pushState';
      setPlace({ address, visit });
      history[method](null, '', href === '#' ? location.pathname + location.search : href);
    };
    return {
      ...place,
      go: (address) => move(address, place.visit + 1, false),
      change(keys, replace = false) {
        const others = Object.entries(parse(location.hash)).filter(([key]) => !(key in keys));
        const set = Object.entries(keys).filter(([, value]) => value);
        move(Object.fromEntries([...others, ...set]), place.visit, replace);
      },
    };
  }, [place]);
}

export function hrefOf(address: Address): string {
  const pairs = Object.entries(address).flatMap(([key, value]) =>
    value === undefined ? [] : value ? `${key}=${encodeURIComponent(value).replaceAll('%2C', ',')}` : key,
  );
  return `#${pairs.join('&')}`;
}

function parse(hash: string): Address {
  return Object.fromEntries([...new URLSearchParams(hash.slice(1))].filter(([key]) => KEYS.includes(key as Key)));
}

/** The iterations whose rows are open, in the order in which they were opened. */
export function openRows({ iteration }: Address): number[] {
  return (iteration?.match(/\d{1,9}/g) ?? []).map(Number);
}

/** The ids of the elements that an arrival at this address shows, best first. */
export function targetsOf(address: Address): string[] {
  if (address.change !== undefined) return ['change-title'];
  const last = Object.keys(address).findLast((key) => key !== 'task');
  if (last === 'tasks' || last === 'state') return ['tasks-title'];
  if (last === 'iteration') return [`iteration-${openRows(address).at(-1)}`, 'iterations-title'];
  if (last === 'claim' || last === 'record') return ['chosen', 'memory-title'];
  return last ? ['iterations-title'] : [];
}
