// One kernel's data, as page_data.cpp writes it, unpacked and indexed by the row of the listing.
/* global element */
/* exported Kernel */

const SEVERITIES = ['error', 'warning', 'perf', 'note'];

function addTo(map, key, value) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(value);
}

class Kernel {
  constructor(data, listing) {
    Object.assign(this, data);
    this.listing = listing;
    this.lines = data.lines.map(([row, count, stalls, awaited, conflicts, measured]) => ({
      row,
      count,
      awaited,
      conflicts,
      measured,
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
    const stale = this.stale.map((access) => ({...access, severity: 'error', rule: 'stale', function: this.name}));
    const unused = this.warnings.map((warning) => ({...warning, severity: 'warning', rule: 'no effect', function: this.name}));
    const all = [...stale, ...unused, ...this.listing.findings];
    this.findingsAt = new Map();
    for (const finding of all) addTo(this.findingsAt, finding.row, finding);
    const saving = (finding) => finding.cost ? finding.cost.cycles : 0;
    this.findings = all.filter((finding) => finding.function === this.name || this.lineAt.has(finding.row));
    this.findings.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || saving(b) - saving(a));
  }

  // Of the waves' time.
  share(cycles) {
    return cycles / Math.max(this.waveCycles, 1);
  }

  // "line 12", or an address.
  placeName(row) {
    const number = this.listing.numbers[row];
    return typeof number === 'number' ? `line ${number}` : number || '';
  }

  statement(row) {
    return this.listing.texts[row].replace(/(;|\/\/).*/s, '').trim();
  }

  // main.js follows it.
  link(row, text = this.placeName(row)) {
    const link = element('a', '', text);
    link.href = '#';
    link.dataset.goto = row;
    link.title = this.statement(row);
    return link;
  }
}
