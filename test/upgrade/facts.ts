// What users and scripts can rely on, as plain sentences. A build is compatible if it has every fact of a release.

/** The released facts that no longer hold. */
export function lost(released, current) {
  const holding = new Set(current);
  return [...new Set(released)].filter((fact) => !holding.has(fact));
}

/** The names in a help page's lists of commands. */
export function subcommandsIn(help) {
  if (!/^Usage: .*\[command\]$/m.test(help)) return [];
  const lists = sectionsOf(help).filter(({ heading }) => !['Options', 'Examples'].includes(heading));
  return lists.flatMap(({ entries }) => entries.map(({ term }) => term.split(/[ |]/)[0]));
}

/** A command's aliases, arguments, flags and flows, from its help page. */
export function helpFacts(command, help) {
  const entries = (name) => sectionsOf(help).find(({ heading }) => heading === name)?.entries ?? [];
  const [usage] = help.split('\n');
  const aliases = [...usage.matchAll(/\|([\w-]+)/g)].map(([, alias]) => `has the alias ${alias}`);
  return [
    'exists',
    ...aliases,
    ...argumentFacts(usage),
    ...entries('Arguments').flatMap(({ text }, index) => valueFacts(`argument ${index + 1}`, text)),
    ...entries('Options').flatMap(flagFacts),
    ...entries('Flows').map(({ term }) => `has the flow ${term}`),
  ].map((fact) => `${command}: ${fact}`);
}

function argumentFacts(usage) {
  const words = usage.replace(/ -\w <\w+>| \[options\]| \[command\]/g, '').match(/[<[]\S+/g) ?? [];
  const facts = words.flatMap((word, index) => [
    `takes argument ${index + 1}`,
    ...(word.includes('...') ? [`argument ${index + 1} may be several words`] : []),
  ]);
  // One past the last too, so that a new argument must be optional.
  for (let index = 0; index <= words.length; index++) {
    if (!words[index]?.startsWith('<')) facts.push(`works without argument ${index + 1}`);
  }
  return facts;
}

function flagFacts({ term, text }) {
  const [, names, bracket] = /^([^<[]+)([<[])?/.exec(term);
  const spellings = names.trim().split(', ');
  const takes = { '<': 'a value', '[': 'an optional value' }[bracket] ?? 'no value';
  return spellings.flatMap((flag) => [
    `${flag} takes ${takes}`,
    ...(term.includes('...') ? [`${flag} takes several values`] : []),
    ...spellings.filter((other) => other > flag).map((other) => `${other} is ${flag}`),
    ...valueFacts(flag, text),
  ]);
}

/** A default of several words is a description, which may be reworded. */
function valueFacts(subject, text) {
  const byDefault = /\(default: "?([^\s")]+)"?\)/.exec(text)?.[1];
  const choices = /\(choices: ([^)]+)\)/.exec(text)?.[1].split(', ') ?? [];
  return [
    ...(byDefault ? [`${subject} defaults to ${byDefault}`] : []),
    ...choices.map((choice) => `${subject} may be ${choice}`),
  ];
}

/** Each heading of a help page, with the two columns below it. */
function sectionsOf(help) {
  return [...help.matchAll(/^(\S.*):\n((?: {2}.*\n?)+)/gm)].map(([, heading, body]) => ({
    heading,
    entries: body
      .replace(/\n {3,}/g, ' ')
      .trimEnd()
      .split('\n')
      .map((line) => {
        const [term, ...rest] = line.trim().split(/ {2,}/);
        return { term, text: rest.join(' ') };
      }),
  }));
}

/** Each key of a config's JSON Schema, with what it accepts and its default. */
export function schemaFacts(schema, key = 'config') {
  const facts = 'default' in schema ? [`${key} defaults to ${JSON.stringify(schema.default)}`] : [];
  for (const form of formsOf(schema)) {
    const { type = [], properties = {}, required = [], items, minimum, maximum } = form;
    for (const accepted of form.enum?.map((value) => JSON.stringify(value)) ?? [type].flat()) {
      facts.push(`${key} accepts ${accepted}`);
    }
    if (/number|integer/.test(type)) facts.push(`${key} ranges from ${minimum ?? 'any'} to ${maximum ?? 'any'}`);
    if (form.properties) facts.push(`${key} requires ${required.toSorted().join(', ') || 'no key'}`);
    if (items) facts.push(...schemaFacts(items, `${key}[]`));
    for (const [name, inner] of Object.entries(properties)) facts.push(...schemaFacts(inner, `${key}.${name}`));
  }
  return facts;
}

function formsOf(schema) {
  return schema.anyOf?.flatMap(formsOf) ?? [schema];
}

/** The keys whose values are words that a script compares with. */
const KEYWORD = /\.(state|stage|flow|stopReason|verdict|outcome|judgedBy|kind|role|(blocked|waits)\[\]\.reason)$/;

/** Each key in some outputs of one command, with its type. A reader breaks on a second type, or on a new `null`. */
export function jsonFacts(command, outputs) {
  return [...valuesByKey(command, outputs)].flatMap(([key, values]) => {
    const present = values.filter((value) => value !== null);
    const types = new Set(present.map((value) => (Array.isArray(value) ? 'array' : typeof value)));
    return [
      `${key} is ${[...types].sort().join(' or ') || 'null'}`,
      ...(present.length === values.length ? [`${key} is never null`] : []),
      ...(KEYWORD.test(key) ? present.map((value) => `${key} can be "${value}"`) : []),
    ];
  });
}

/** The keys whose type the outputs do not show, because they are always null or always an empty array. */
export function untypedKeys(command, outputs) {
  const isBlank = (value) => value === null || (Array.isArray(value) && value.length === 0);
  return [...valuesByKey(command, outputs)].filter(([, values]) => values.every(isBlank)).map(([key]) => key);
}

/** Every value in some JSON documents, under keys such as `report.iterations[].n`. */
export function valuesByKey(root, documents) {
  const found = new Map();
  function visit(key, value) {
    found.set(key, [...(found.get(key) ?? []), value]);
    if (Array.isArray(value)) for (const item of value) visit(`${key}[]`, item);
    else if (value && typeof value === 'object') {
      for (const [name, inner] of Object.entries(value)) visit(`${key}.${name}`, inner);
    }
  }
  for (const document of documents) visit(root, document);
  return found;
}
