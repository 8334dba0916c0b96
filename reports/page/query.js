// Finds the rows of a listing that a query means: a place, as any report or tool would write it, or text.
/* exported rowsMatching */

const slashed = (path) => `/${path.toLowerCase().replace(/\\/g, '/').replace(/^\.?\//, '')}`;
const hasPathEnd = (path, end) => slashed(path).endsWith(slashed(end));

function rowsWhere(listing, holds) {
  const rows = [];
  for (let row = 0; row < listing.texts.length; ++row) {
    if (holds(row)) rows.push(row);
  }
  return rows;
}

// An address is hexadecimal, with or without its 0x. JSON reports have it in decimal.
function rowsAtAddress(listing, digits) {
  const hexadecimal = `0x${digits.replace(/^(0x)?0*(?=.)/, '')}`;
  const decimal = /^\d+$/.test(digits) ? `0x${Number(digits).toString(16)}` : hexadecimal;
  return [...new Set([hexadecimal, decimal])].flatMap((address) => rowsWhere(listing, (row) => listing.numbers[row] === address));
}

// In the input itself, or a file that it includes. `file` is null for any.
function rowsAtLine(listing, file, line) {
  const pathOf = (row) => (listing.included.filter(([first]) => first <= row).pop() || [0, listing.path])[1];
  return rowsWhere(listing, (row) => listing.numbers[row] === line && (file === null || hasPathEnd(pathOf(row), file)));
}

function rowsCompiledFrom(listing, isWanted) {
  const wanted = listing.originNames.map((name) => name !== '' && isWanted(name));
  return wanted.includes(true) ? rowsWhere(listing, (row) => wanted[listing.origins[row]]) : [];
}

// "line 12", "line 12 of macros.inc", "gemm.s:12", "gemm.hip:15:3:" or "gemm.co:0x3930". A binary's only lines are its source's.
function rowsAtPlace(listing, query) {
  const [, line, file = null] = query.match(/^(?:line ?|:)(\d+)(?: of (.+))?$/) || [];
  if (line && file === null) {
    const rows = rowsAtLine(listing, null, Number(line));
    const isBinary = listing.numbers.some((number) => typeof number === 'string');
    return isBinary ? rowsCompiledFrom(listing, (name) => name.endsWith(`:${line}`)) : rows;
  }
  const [, path = file, number = line] = query.match(/^(.+?):(\d+|0x[\da-f]+)(?::\d+)?:?$/) || [];
  if (!number) return [];
  if (number.startsWith('0x')) return hasPathEnd(listing.path, path) ? rowsAtAddress(listing, number) : [];
  return [...rowsAtLine(listing, path, Number(number)), ...rowsCompiledFrom(listing, (name) => hasPathEnd(name, `${path}:${number}`))];
}

// Any run of spaces and tabs matches any other.
function rowsWithText(listing, query) {
  const pattern = new RegExp(query.replace(/[.*+?^${}()|[\]\\]/g, '\\$&').replace(/ /g, '\\s+'), 'i');
  return rowsWhere(listing, (row) => pattern.test(listing.texts[row]));
}

// Each once, as {places, texts}. A bare number may be either, and a place comes first.
function rowsMatching(listing, typed) {
  const query = typed.trim().toLowerCase().replace(/\s+/g, ' ');
  if (query === '') return {places: [], texts: []};
  const named = rowsAtPlace(listing, query);
  if (named.length > 0) return {places: [...new Set(named)], texts: []};
  const [, digits] = query.match(/^((?:0x)?[\da-f]+):?$/) || [];
  const lines = /^\d+$/.test(digits) ? rowsAtLine(listing, null, Number(digits)) : [];
  const places = new Set(digits ? [...lines, ...rowsAtAddress(listing, digits)] : []);
  const texts = rowsWithText(listing, query).filter((row) => !places.has(row));
  const isOfSource = (name) => hasPathEnd(name.replace(/:\d+$/, ''), query);
  return {places: [...places], texts: texts.length > 0 ? texts : rowsCompiledFrom(listing, isOfSource)};
}
