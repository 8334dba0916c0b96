// Which kernel a row belongs to. A listing holds several, and a row is shown with the figures of its own.
/* global findingsOf */
/* exported Owners */

const MOST_ROWS_ABOVE_ENTRY = 40;

// [first, last], from the function's label. Compilers write directives between that and the first instruction.
function rowsOfFunction(listing, [entry, last]) {
  if (entry === null || last === null) return [0, -1];
  for (let row = entry - 1; row >= Math.max(0, entry - MOST_ROWS_ABOVE_ENTRY) && listing.hasInstruction[row] === '0'; --row) {
    if (/^[^.;/\s].*:/.test(listing.texts[row])) return [row, last];
  }
  return [entry, last];
}

class Owners {
  constructor({kernels, listings}) {
    this.kernels = kernels.map((kernel) => ({
      listing: kernel.listing,
      ranges: kernel.extents.map((extent) => rowsOfFunction(listings[kernel.listing], extent)),
      // A macro's lines lie outside those.
      used: new Set([...kernel.lines.map(([row]) => row),
        ...findingsOf(kernel, listings[kernel.listing]).flatMap(({row, producer}) => producer === null ? [row] : [row, producer])]),
    }));
    this.byRow = listings.map(({texts}) => new Int32Array(texts.length).fill(-1));
    // Of two claims the later holds: a kernel's own code comes before a callee, and an earlier kernel before a later one.
    const lastFirst = [...this.kernels.entries()].reverse();
    for (const [index, {listing, ranges, used}] of lastFirst) {
      for (const [first, last] of ranges) this.byRow[listing].fill(index, first, last + 1);
      for (const row of used) this.byRow[listing][row] = index;
    }
    for (const [index, {listing, ranges: [[first, last]]}] of lastFirst) this.byRow[listing].fill(index, first, last + 1);
  }

  // Whether the row is of the kernel or of something that it calls.
  has(kernel, row) {
    const {ranges, used} = this.kernels[kernel];
    return used.has(row) || ranges.some(([first, last]) => row >= first && row <= last);
  }

  // `kernel` is any of that listing. It keeps the rows that it shares, and those that no kernel has.
  of(kernel, row) {
    const owner = this.byRow[this.kernels[kernel].listing][row];
    return owner < 0 || this.has(kernel, row) ? kernel : owner;
  }
}
