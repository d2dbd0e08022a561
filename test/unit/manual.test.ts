import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const ROOT = new URL('../../', import.meta.url);
const docs = readdirSync(new URL('docs', ROOT)).filter((name) => name.endsWith('.md'));
const pages = ['README.md', 'CHANGELOG.md', ...docs.map((name) => `docs/${name}`)];

const proseOf = (page) => readFileSync(page, 'utf8').replace(/^```.*?^```/gms, '');
const linksIn = (page) => [...proseOf(page).matchAll(/\]\((.+?)\)/g)].map(([, link]) => new URL(link, page));

/** As GitHub makes them from headings. */
const anchorsIn = (page) =>
  [...proseOf(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) => {
    const words = heading.toLowerCase().replace(/[^\w -]/g, '');
    return `#${words.replaceAll(' ', '-')}`;
  });

const isBroken = (link) => !existsSync(link) || (link.hash !== '' && !anchorsIn(link).includes(link.hash));

test.each(pages)('every link of %s leads to a file, and to a heading if it names one', (page) => {
  const local = linksIn(new URL(page, ROOT)).filter(({ protocol }) => protocol === 'file:');
  expect(local.filter(isBroken).map(({ href }) => href.replace(ROOT.href, ''))).toEqual([]);
});

test('the README links to every page of the manual', () => {
  const linked = linksIn(new URL('README.md', ROOT)).map(({ pathname }) => pathname);
  expect(docs.filter((name) => !linked.some((path) => path.endsWith(`/docs/${name}`)))).toEqual([]);
});
