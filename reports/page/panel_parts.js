// What the panels beside the listing are made of.
/* global element, whole */
/* exported entry, figure, quiet, panel, some, section, rowEntry, assumptionEntry */

const entry = (...cells) => element('div', 'entry', ...cells);
const figure = (text, tone = '') => element('span', `figure ${tone}`, text);
const quiet = (...children) => element('div', 'quiet', ...children);

const folded = new Set();

// Null if it has no entries.
function panel(id, title, entries) {
  if (!entries.some(Boolean)) return null;
  const made = element('details', 'panel', element('summary', '', element('h2', '', title)), ...entries);
  made.id = id;
  made.open = !folded.has(id);
  made.addEventListener('toggle', () => made.open ? folded.delete(id) : folded.add(id));
  return made;
}

// Entries for the first few items, and a button that adds more.
function some(items, count, toEntry) {
  const entries = items.slice(0, count).map(toEntry);
  if (items.length <= count) return entries;
  const more = element('button', 'more', `${whole(items.length - count)} more`);
  more.addEventListener('click', () => more.replaceWith(...some(items.slice(count), 50, toEntry)));
  return [...entries, more];
}

// The same under a heading, or nothing if there are no items.
function section(title, items, count, toEntry) {
  return items.length === 0 ? [] : [element('h2', '', title), ...some(items, count, toEntry)];
}

function rowEntry(kernel, row, value) {
  return entry(kernel.link(row), element('code', 'clipped', kernel.statement(row)), figure(value));
}

// One may name thousands of lines.
function assumptionEntry(text) {
  const cut = text.length > 240 ? text.lastIndexOf(',', 200) : -1;
  if (cut < 0) return element('div', '', text);
  return element('details', '', element('summary', '', `${text.slice(0, cut)}, …`), text.slice(cut + 2));
}
