import assert from 'node:assert/strict';
import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { marked } from 'marked';
import { checkout, inCheckout } from '../paths.ts';

const GUIDES = ['concepts', 'setup', 'user-guide', 'operations', 'security'];
const GENERATED = ['**/node_modules', '**/dist', '**/test-results'];

const read = file => readFileSync(inCheckout(file), 'utf8');

function tokensOf(file, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(read(file)), token => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

/** As GitHub makes them from plain headings. */
const anchorsOf = file =>
  tokensOf(file, 'heading').map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

function resolves({ file, href }) {
  const [path, anchor] = href.split('#').map(decodeURIComponent);
  const target = path ? join(dirname(file), path) : file;
  if (!existsSync(inCheckout(target))) return false;
  return (
    !anchor || !target.endsWith('.md') || anchorsOf(target).includes(anchor)
  );
}

test('every relative link and anchor in the Markdown files resolves', () => {
  const links = globSync('**/*.md', { cwd: checkout, exclude: GENERATED })
    .flatMap(file =>
      tokensOf(file, 'link', 'image').map(({ href }) => ({ file, href })),
    )
    .filter(({ href }) => !URL.canParse(href));

  assert.notEqual(links.length, 0);
  assert.deepEqual(
    links.filter(link => !resolves(link)),
    [],
  );
});

test("a published package's README links to no file, because a registry shows it alone", () => {
  const readmes = globSync(
    '{plugins/*,packages/{breakglass-cli,helm-chart}}/README.md',
    { cwd: checkout },
  );
  assert.equal(readmes.length, 6);
  for (const file of readmes)
    assert.deepEqual(
      tokensOf(file, 'link', 'image').filter(({ href }) => !URL.canParse(href)),
      [],
      file,
    );
});

test('the five guides have at most 9,000 words together', () => {
  const guides = GUIDES.map(name => read(`docs/${name}.md`));
  const words = guides.join('\n').match(/\S+/g).length;
  assert.ok(words <= 9000, `They have ${words}. Move some to docs/reference.`);
});
