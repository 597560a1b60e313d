import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readTaskFile } from '../../../activities/launch/task-file.ts';
import { parseTasks } from '../../../core/backlog/parse.ts';
import { taskSchema } from '../../../core/backlog/task.ts';
import { scratchFolder } from '../../support/scratch.ts';

const markdown = (...lines) => parseTasks(lines.join('\n'), 'tasks.md');
const yaml = (...lines) => parseTasks(lines.join('\n'), 'tasks.yaml');
const json = (value) => parseTasks(JSON.stringify(value, null, 2), 'prd.json');
/** Each task as "id<after,after", with "+" if it is done. */
const outline = (tasks) =>
  tasks.map(({ id, after, done }) => `${done ? '+' : ''}${id}${after.length ? `<${after}` : ''}`);

describe('boxes', () => {
  test('each top-level box is a task, and what is nested describes it', () => {
    const tasks = markdown(
      '# Backlog',
      '- [x] Set up',
      '- [ ] Add a parser',
      '  It reads UTF-8.',
      '  - [ ] with tests',
      '  - check: `npm test -- parser`',
      '  - check: `npm run lint`',
      '- [ ] Add a printer',
      '  - id: print',
      '  - after: add-a-parser, Set up',
    );
    expect(outline(tasks)).toEqual(['+set-up', 'add-a-parser', 'print<add-a-parser,set-up']);
    expect(tasks[1]).toEqual({
      id: 'add-a-parser',
      title: 'Add a parser',
      description: 'It reads UTF-8.\n- [ ] with tests',
      checks: ['npm test -- parser', 'npm run lint'],
      after: [],
      done: false,
      issue: null,
    });
    expect(tasks.map((task) => taskSchema.parse(task))).toEqual(tasks);
  });

  test('a task knows its heading and the text around the list, but not the other tasks', () => {
    const [task] = markdown(
      '# Shop',
      'Use no framework.',
      '## Cart',
      '- [ ] Add totals',
      '## Search',
      '- [ ] Rank hits',
    );
    expect(task.description).toContain('Listed under: Cart');
    expect(task.description).toContain('Use no framework.');
    expect(task.description).not.toMatch(/Rank|Search/);
  });

  test('boxes in code and comments are no tasks, and prose is no setting', () => {
    const tasks = markdown(
      '<!-- - [ ] Later -->',
      '- Group',
      '  - [ ] Speed it up',
      '    - Before: 3 s',
      '    - After: under a second',
      '    - Check: the page looks right',
      '    - Dependencies: express, UTF-8 support',
      '```',
      '- [ ] Example',
      '```',
    );
    expect(tasks).toMatchObject([{ id: 'speed-it-up', after: [], checks: [] }]);
    expect(tasks[0].description).toContain('- After: under a second\n- Check: the page looks right');
  });

  test('an open box is open, whatever else it says', () => {
    const tasks = markdown('- [ ] Show a ✅', '  - [x] Pick the icon', '  - Status: done');
    expect(outline(tasks)).toEqual(['show-a']);
  });

  test("Spec Kit's tasks run in order, but for neighbours marked [P]", () => {
    const tasks = markdown(
      '## Phase 1: Setup',
      '- [ ] T001 Lay out the project',
      '- [ ] T002 [P] Add a linter',
      '- [ ] T003 [P] Add a formatter',
      '## Phase 2: User Story 1',
      '- [ ] T004 [P] [US1] Add the model (depends on T001)',
    );
    expect(outline(tasks)).toEqual(['T001', 'T002<T001', 'T003<T001', 'T004<T001,T002,T003']);
    expect(tasks[1].title).toBe('Add a linter');
  });
});

describe('headings', () => {
  test('the stories of a requirements document are its tasks', () => {
    const tasks = markdown(
      '# PRD: Lending',
      '## Goals',
      '- Lend books',
      '## User Stories',
      '### US-001: Store loans',
      '**Acceptance Criteria:**',
      '- [x] A table exists',
      '### US-002: List loans',
      '**Depends on:** US-001 (the table); pairs with US-003',
      '#### Acceptance Criteria',
      '- [ ] Newest first',
      '',
      '---',
      '### US-003: Remind',
      '**Status:** ✅ Complete',
      '## Requirements',
      '### FR-1: Speed',
      'Under a second.',
    );
    expect(outline(tasks)).toEqual(['+US-001', 'US-002<US-001', '+US-003']);
    expect(tasks[1].title).toBe('List loans');
    expect(tasks[1].description).toMatch(/- \[ \] Newest first\n\nBackground.*Lend books.*Under a second/s);
  });

  test("a plan's numbers name dependencies, but are no ids, since they change", () => {
    const tasks = markdown(
      '### Task 1: Parse',
      '- [ ] **Step 1: Write a test**',
      '### Task 2: Print',
      '**Depends on:** None (can run beside Task 1)',
      '### Task 3: Wire',
      '**Depends on:** Tasks 1-2',
      '### Task 4: Ship',
      'Dependencies:',
      '- Task 3, which exports `wire`',
    );
    expect(outline(tasks)).toEqual(['parse', 'print', 'wire<parse,print', 'ship<wire']);
  });

  test.each([
    [['# Night', '## Overview', 'Words.', '## Parse', '### Details', '## Print', '- after: parse']],
    [['# Parse', 'Words.', '# Print', 'after: parse']],
    [['## Idea', '## Tasks', '### 1. Parse', '### 2. Print', '- after: 1', '## Risks']],
    [['## Parse', 'Acceptance criteria:', '- [ ] Fast', '## Print', '- after: parse', '- [ ] Pretty']],
    [['## [ ] Parse', '- [x] Started', '## [ ] Print', '- after: parse']],
  ])('plain headings are tasks: %j', (lines) => {
    expect(outline(markdown(...lines))).toEqual(['parse', 'print<parse']);
  });
});

describe('JSON and YAML', () => {
  test('stories start by priority, and keep their criteria and notes', () => {
    const tasks = json({
      project: 'Library',
      branchName: 'loop/lending',
      userStories: [
        { id: 'US-003', title: 'Remind', priority: 10, passes: false, dependsOn: ['US-002'] },
        { id: 'US-001', title: 'Store', priority: 1, passes: true, dependsOn: ['US-000'] },
        {
          id: 'US-002',
          title: 'List',
          description: 'As a reader.',
          acceptanceCriteria: ['Newest first'],
          priority: 2,
          notes: '',
        },
      ],
    });
    expect(outline(tasks)).toEqual(['+US-001', 'US-002', 'US-003<US-002']);
    expect(tasks[1].description).toBe(
      'As a reader.\n\nAcceptance criteria:\n- Newest first\n\nBackground, from the list that holds this task:\n\nProject: Library',
    );
  });

  test('numeric ids, statuses and priorities in words, under a wrapper', () => {
    const tasks = [
      { id: 1, title: 'A', status: 'pending', priority: 'low', dependencies: [] },
      { id: 2, title: 'B', status: 'done' },
      {
        id: 3,
        title: 'C',
        status: 'in-progress',
        priority: 'high',
        dependencies: [2],
        subtasks: [{ title: 'D', n: 1 }],
      },
    ];
    const read = json({ master: { tasks } });
    expect(outline(read)).toEqual(['3<2', '+2', '1']);
    expect(read[0].description).toBe('Subtasks:\n- Title: D\n  N: 1');
  });

  test('a bare list, comments and trailing commas', () => {
    const text = '[\n// first\n{"description": "Log in", "passes": false,},\n"Log out",\n]';
    expect(outline(parseTasks(text, 'features.json'))).toEqual(['log-in', 'log-out']);
  });

  test('each parallel group follows the one before, and a task in none runs alone', () => {
    const tasks = yaml(
      'tasks:',
      '  - { title: Old, completed: yes, parallel_group: 1 }',
      '  - { title: Users, parallel_group: 1, check: npm test }',
      '  - { title: Links, parallel_group: 2, completed: false }',
      '  - { title: Posts, parallel_group: 1 }',
      '  - title: Docs',
    );
    expect(outline(tasks)).toEqual(['+old', 'users', 'links<users,posts', 'posts', 'docs<links']);
    expect(tasks[1].checks).toEqual(['npm test']);
  });

  test('an id stays as it was typed', () => {
    const tasks = yaml('tasks:', '- { id: 1.10, title: A }', '- { id: 007, title: B, depends_on: [1.10] }');
    expect(outline(tasks)).toEqual(['1.10', '007<1.10']);
  });
});

describe('ids', () => {
  const long = 'Teach the parser to read every one of the many dialects that users have of';
  const titles = [
    'Café menu',
    '添加解析器',
    '添加打印机',
    'Добавить API',
    'Удалить API',
    '🎉',
    '../..',
    `${long} CSV`,
    `${long} TSV`,
  ];
  const ids = (list) => json({ tasks: list }).map(({ id }) => id);

  test('are safe for git, and depend on no other task', () => {
    const given = ['a.lock', '-rf', 'x/../y', 'a b', '$(id)', 'задача'].map((id) => ({ id, title: 'T' }));
    const all = ids([...titles, ...given]);
    for (const id of all) {
      expect(id).toMatch(/^[a-z0-9][a-z0-9-]{0,59}$/);
      execFileSync('git', ['check-ref-format', `refs/heads/${id}`]);
    }
    expect(ids(titles.toReversed())).toEqual(all.slice(0, titles.length).toReversed());
    expect(all[0]).toBe('cafe-menu');
  });

  test('outlast wrapping, bold and another normal form', () => {
    const [{ id }] = markdown(`- [ ] ${long} ガイド files`);
    expect(markdown(`* [ ] **${long}** ${'ガイド'.normalize('NFD')}`, '  files')[0].id).toBe(id);
  });

  test('a title in any script can be named', () => {
    const [first, second] = markdown('- [ ] 添加解析器', '- [ ] Print, and flush', '  - after: 添加解析器');
    expect(second.after).toEqual([first.id]);
  });
});

describe('refusals', () => {
  test.each([
    ['tasks.md', '- [ ] A\n  - after: b\n- [ ] B\n  - after: a', /^tasks.md:2: .*cycle: a after b after a/],
    ['tasks.md', '- [ ] A\n  - after: a', /^tasks.md:2: "a" comes after itself/],
    ['tasks.md', '- [ ] Parser\n- [ ] B\n  - after: parsr', /^tasks.md:3: .*no such task. Did you mean "parser"/],
    ['tasks.md', '## US-1: A\n## US-2: B\n**Depends on:** US-9', /^tasks.md:3: .*"US-9"/],
    ['tasks.md', '- [ ] Fix it\n- [ ] Fix it!', /^tasks.md:2: the id "fix-it" .* line 1/],
    ['tasks.md', '# Backlog\n\n- Fix it', /^tasks.md:3: there are no tasks/],
    ['tasks.md', '\n', /^tasks.md:1: the file is empty/],
    ['tasks.md', '- check: `true`\n- [ ] A', /^tasks.md:1: this line belongs to no task/],
    ['tasks.md', '- [ ] A\n  - check: the tests pass', /^tasks.md:2: it is unclear/],
    ['tasks.md', `- [ ] A\n  ${'word '.repeat(30_000)}`, /^tasks.md:1: this task is over 100 KB/],
    ['prd.json', '{\n"userStories": []\n}', /^prd.json:2: the list of tasks is empty/],
    ['prd.json', '{"tasks": [\n{"id": "a", "title": "A"},\n{"id": "A", "title": "B"}]}', /^prd.json:3: .*line 2/],
    ['prd.json', '{"tasks": [{"title": "A",\n"dependsOn": [7]}]}', /^prd.json:2: .*"7"/],
    ['prd.json', '{"tasks": [\n{"title": "A"},\n{"title": "B"', /^prd.json:3: not valid JSON/],
    ['prd.json', '{"a": {"tasks": ["A"]},\n"b": {"tasks": ["B"]}}', /^prd.json:2: here is a second list/],
    ['prd.json', '{"name": "x"}', /^prd.json:1: there are no tasks/],
    ['tasks.yaml', 'tasks:\n  - title: A\n    completed: maybe', /^tasks.yaml:3: "completed" should be true or false/],
    ['tasks.yaml', 'tasks:\n  - title: A\n    depend_on: B', /^tasks.yaml:3: .*Did you mean "depends_on"/],
    ['tasks.yaml', 'tasks:\n  - title: A\n  - id: b', /^tasks.yaml:3: this task has no title/],
  ])('%s %#', (file, text, message) => {
    expect(() => parseTasks(text, file)).toThrow(message);
  });

  test('a chain of 5,000 tasks loads, and one more is refused', () => {
    const chain = Array.from(
      { length: 5000 },
      (_, n) => `- [ ] Job ${n}\n  - after: ${n < 4999 ? `job-${n + 1}` : 'none'}`,
    );
    expect(markdown(...chain)).toHaveLength(5000);
    expect(() => markdown(...chain, '- [ ] More')).toThrow(/^tasks.md:10001: a backlog holds up to 5000 tasks/);
  });
});

test('a file that Windows saved reads the same, whatever it is called', () => {
  const text = 'tasks:\n  - title: Café\n    check: npm test\n';
  const path = join(scratchFolder(), 'tasks.yaml.txt');
  writeFileSync(path, `\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');
  expect(readTaskFile(path)).toEqual(yaml(text));
});
