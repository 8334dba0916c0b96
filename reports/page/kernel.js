// One kernel's data, as page_data.cpp writes it, unpacked and indexed by the row of the listing.
/* global element */
/* exported Kernel, findingsOf, addressOf, loopLink */

const SEVERITIES = ['error', 'warning', 'perf', 'note'];

function addTo(map, key, value) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(value);
}

// Of the run, and of the kernel and its callees.
function findingsOf(kernel, listing) {
  if (!listing.byFunction) {
    listing.byFunction = new Map();
    for (const finding of listing.findings) addTo(listing.byFunction, finding.function, finding);
  }
  const found = [...new Set(kernel.functions)].flatMap((name) => listing.byFunction.get(name) || []);
  // The verifier's finding of the same pair already shows the load, and with a macro's arguments.
  const pairOf = ({row, producer}) => `${row} ${producer}`;
  const pairs = new Set(found.map(pairOf));
  const producerOf = (access) => pairs.has(pairOf(access)) ? null : access.producer;
  return [
    ...kernel.stale.map((access) => ({...access, severity: 'error', rule: 'stale', producer: producerOf(access)})),
    ...kernel.warnings.map((warning) => ({...warning, severity: 'warning', rule: 'simulation'})),
    ...found,
  ];
}

// What follows the page's own address. main.js reads it.
const addressOf = (kernel, row) => `#kernel=${kernel}&row=${row}`;

// Besides going to its line, it zooms the timeline to one iteration.
function loopLink(kernel, loop) {
  const link = kernel.link(loop.row, loop.label);
  link.dataset.loop = kernel.loops.indexOf(loop);
  return link;
}

class Kernel {
  constructor(index, data, listing) {
    Object.assign(this, data, {index, listing});
    this.targetOf = new Map(listing.targets);
    this.lines = data.lines.map(([row, count, stalls, awaited, conflicts, measured, collision]) => ({
      row,
      count,
      awaited,
      conflicts,
      measured,
      collision,
      stalls: stalls.map(([activity, cycles]) => [data.activities[activity], cycles]),
      stalled: stalls.reduce((sum, [, cycles]) => sum + cycles, 0),
    }));
    this.lineAt = new Map(this.lines.map((line) => [line.row, line]));
    this.hottest = this.lines.filter((line) => line.stalled > 0).sort((a, b) => b.stalled - a.stalled);
    this.mostStalled = this.hottest.length > 0 ? this.hottest[0].stalled : 1;
    this.waitersOf = new Map();
    for (const line of this.hottest) {
      for (const [row, cycles] of line.awaited) addTo(this.waitersOf, row, [line.row, cycles]);
    }
    this.indexFindings();
  }

  indexFindings() {
    this.findings = findingsOf(this, this.listing);
    this.findingsAt = new Map();
    for (const finding of new Set([...this.findings, ...this.listing.findings])) addTo(this.findingsAt, finding.row, finding);
    this.racesFrom = new Map();
    for (const finding of this.listing.findings) {
      if (finding.rule === 'lds-race' && finding.producer !== finding.row) addTo(this.racesFrom, finding.producer, finding);
    }
    const saving = (finding) => finding.cost ? finding.cost.cycles : 0;
    this.findings.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || saving(b) - saving(a));
  }

  // Of the waves' time.
  share(cycles) {
    return cycles / Math.max(this.waveCycles, 1);
  }

  isOwn(row) {
    return this.lineAt.has(row) || (row >= this.extent[0] - 1 && row <= this.extent[1]);
  }

  // "line 12", "line 12 of macros.inc", or an address.
  placeName(row) {
    const number = this.listing.numbers[row];
    if (typeof number !== 'number') return number || '';
    const file = this.listing.included.filter(([first]) => first <= row).pop();
    return `line ${number}${file ? ` of ${file[1].replace(/.*[/\\]/s, '')}` : ''}`;
  }

  statement(row) {
    return this.listing.texts[row].replace(/(;|\/\/).*/s, '').trim();
  }

  link(row, text = this.placeName(row)) {
    const link = element('a', '', text);
    link.href = addressOf(this.index, row);
    link.title = this.statement(row);
    return link;
  }
}
