// One kernel's data, as page_data.cpp writes it, unpacked and indexed by the row of the listing.
/* global element, fileName, addTo */
/* exported Kernel, findingsOf, isFault, addressOf, loopLink */

const isFault = (finding) => finding.severity === 'error' || finding.severity === 'warning';

// Those of the kernel and its callees, the most urgent first.
function findingsOf(kernel, listing) {
  if (!listing.byFunction) {
    listing.byFunction = new Map();
    listing.findings.forEach((finding, index) => addTo(listing.byFunction, finding.function, index));
  }
  const indices = [...new Set(kernel.functions)].flatMap((name) => listing.byFunction.get(name) || []);
  return indices.sort((a, b) => a - b).map((index) => listing.findings[index]);
}

// What follows the page's own address. address.js reads it.
const addressOf = (kernel, row) => `#kernel=${kernel}&row=${row}`;

// Besides going to its line, it zooms the timeline to one iteration.
function loopLink(kernel, loop, text = loop.label) {
  const link = kernel.link(loop.row, text);
  link.dataset.loop = kernel.loops.indexOf(loop);
  return link;
}

class Kernel {
  constructor(index, data, listing) {
    Object.assign(this, data, {index, listing, isTraced: data.measuredCycles !== null});
    this.targetOf = new Map(listing.targets);
    this.lines = data.lines.map(([row, count, stalls, awaited, conflicts, measured, collision]) => {
      const stalled = stalls.reduce((sum, [, cycles]) => sum + cycles, 0);
      const named = stalls.map(([activity, cycles]) => [data.activities[activity], cycles]);
      return {row, count, awaited, conflicts, measured, collision, stalled, stalls: named, gap: this.isTraced ? stalled - measured : 0};
    });
    this.lineAt = new Map(this.lines.map((line) => [line.row, line]));
    this.hottest = this.lines.filter((line) => line.stalled > 0).sort((a, b) => b.stalled - a.stalled);
    this.mostStalled = this.hottest.length > 0 ? this.hottest[0].stalled : 1;
    this.widestGaps = this.lines.filter((line) => line.gap !== 0).sort((a, b) => Math.abs(b.gap) - Math.abs(a.gap));
    this.waitersOf = new Map();
    for (const line of this.hottest) {
      for (const [row, cycles] of line.awaited) addTo(this.waitersOf, row, [line.row, cycles]);
    }
    this.urgentChanges = this.comparison ? [...this.comparison.changes].sort((a, b) => a.urgency - b.urgency) : [];
    this.indexFindings();
    this.indexRunRemarks();
  }

  // The listing shows the findings of other kernels too.
  indexFindings() {
    this.findings = findingsOf(this, this.listing);
    this.findingsAt = new Map();
    this.racesFrom = new Map();
    for (const finding of this.listing.findings) {
      addTo(this.findingsAt, finding.row, finding);
      const isRace = finding.rule === 'lds-race' || finding.rule === 'global-race';
      if (isRace && finding.producer !== finding.row) addTo(this.racesFrom, finding.producer, finding);
    }
  }

  // One missing wait makes many stale accesses. They are told with its finding, and never counted as errors of their own.
  indexRunRemarks() {
    const waitsByLoad = new Map();
    for (const finding of this.findings) {
      if (isFault(finding) && finding.rule.endsWith('-wait')) addTo(waitsByLoad, finding.producer, finding);
    }
    this.staleRowsOf = new Map();
    this.runRemarks = [];
    for (const access of this.stale) {
      const waits = waitsByLoad.get(access.producer);
      if (waits) addTo(this.staleRowsOf, waits.find((finding) => finding.row === access.row) || waits[0], access.row);
      else this.runRemarks.push({...access, tone: 'error'});
    }
    for (const warning of this.warnings) this.runRemarks.push({...warning, tone: 'warning'});
  }

  // Where the page opens: at what the reader is likeliest to have come for.
  firstRow() {
    const {findings = []} = this.comparison || {};
    const candidates = [
      findings.find((finding) => isFault(finding) && finding.row !== null),
      this.urgentChanges[0], this.widestGaps[0],
      this.findings.find(isFault), this.runRemarks.find((remark) => remark.tone === 'error'), this.hottest[0], this.lines[0]];
    return (candidates.find(Boolean) || {row: 0}).row;
  }

  // Of the waves' time.
  share(cycles) {
    return cycles / Math.max(this.waveCycles, 1);
  }

  // "line 12", "line 12 of macros.inc", or an address.
  placeName(row) {
    const number = this.listing.numbers[row];
    if (typeof number !== 'number') return number || '';
    const file = this.listing.included.filter(([first]) => first <= row).pop();
    return `line ${number}${file ? ` of ${fileName(file[1])}` : ''}`;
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

  // With commas between them.
  links(rows) {
    return rows.flatMap((row, index) => [index > 0 && ', ', this.link(row)]);
  }
}
