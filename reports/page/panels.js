// The header, and the panels beside the listing.
/* global byId, element, whole, percent, swatch, stack */
/* exported showSummary, showSelection */

const entry = (...cells) => element('div', 'entry', ...cells);
const figure = (text) => element('span', 'figure', text);

function panel(id, title, entries) {
  if (entries.length === 0) return null;
  const made = element('section', '', element('h2', '', title), ...entries);
  made.id = id;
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

function rowEntry(kernel, row, value) {
  return entry(kernel.link(row), element('code', 'clipped', kernel.statement(row)), figure(value));
}

function findingEntry(kernel, finding) {
  const {cost} = finding;
  return element('div', '', kernel.link(finding.row), ' ', element('b', finding.severity, finding.rule), ` ${finding.message}`,
      cost && cost.cycles > 0 && element('span', 'quiet', ` (${cost.cycles} cycles${cost.perIteration ? ' per iteration' : ''})`));
}

function findingDetails(kernel, finding) {
  return element('div', '', findingEntry(kernel, finding),
      finding.producer !== null && element('div', 'quiet', kernel.link(finding.producer), ` ${finding.producerNote || 'issued here'}`),
      finding.fix && element('div', 'quiet', 'fix: ', element('code', 'fix', finding.fix)),
      finding.help && element('div', 'quiet', finding.help));
}

function changeEntry(prefix, [name, before, after]) {
  const change = before === 0 ? 'new' : `${after < before ? '' : '+'}${(100 * (after / before - 1)).toFixed(1)}%`;
  const label = element('span', 'clipped', prefix + name);
  label.title = prefix + name;
  return entry(label, element('span', '', `${whole(before)} → ${whole(after)} `,
      element('b', after > before ? 'slower' : after < before ? 'faster' : 'quiet', change)));
}

function comparisonEntries({other, totals, loops, stalls, lines}) {
  return [
    element('div', 'quiet', `From this file to ${other}`),
    ...totals.map((change) => changeEntry('', change)),
    ...some(loops, 4, (change) => changeEntry('iteration of ', change)),
    ...some(stalls, 4, (change) => changeEntry('stalls on ', change)),
    ...some(lines, 4, (change) => changeEntry('stalls at ', change)),
  ];
}

function loopEntry(kernel, loop) {
  const made = entry(element('span', 'clipped', kernel.link(loop.row, loop.label)),
      element('span', 'quiet', `×${whole(loop.iterations)}`), figure(`${loop.cycles.toFixed(1)} cycles each`));
  made.style.paddingLeft = `${10 * Math.min(loop.depth - 1, 8)}px`;
  return made;
}

function pipeEntry([pipe, share]) {
  const bar = element('div', 'stack');
  bar.style.width = `${100 * share}%`;
  return entry(element('span', 'pipe', pipe), element('div', 'gauge', bar), figure(percent(share)));
}

// One may name thousands of lines.
function assumptionEntry(text) {
  const cut = text.length > 240 ? text.lastIndexOf(',', 200) : -1;
  if (cut < 0) return element('div', '', text);
  return element('details', '', element('summary', '', `${text.slice(0, cut)}, …`), text.slice(cut + 2));
}

function showHeader(kernel) {
  document.title = `${kernel.name} – wavecnt`;
  byId('name').textContent = kernel.name;
  byId('path').textContent = `${kernel.target} · ${kernel.path}`;
  const totals = [[kernel.cycles, 'cycle'], [kernel.instructions, 'instruction'], [kernel.waves, 'wave'], [kernel.simds, 'SIMD']];
  if (kernel.measuredCycles !== null) totals.splice(1, 0, [kernel.measuredCycles, 'measured cycle']);
  byId('totals').replaceChildren(
      kernel.microseconds === null ? '' : element('span', '', element('b', '', kernel.microseconds.toFixed(2)), ' µs'),
      ...totals.map(([count, noun]) => element('span', '', element('b', '', whole(count)), ` ${noun}${count === 1 ? '' : 's'}`)));
  byId('bottleneck').replaceChildren(kernel.stopped && element('b', 'error', `The run ${kernel.stopped}. `), kernel.bottleneck);
  const times = [['issue', kernel.issueCycles], ...kernel.stalls];
  byId('shares').replaceChildren(...stack(times, kernel.waveCycles));
  byId('legend').replaceChildren(...times.map(([activity, cycles]) =>
    element('span', '', swatch(activity), `${activity} `, element('span', 'quiet', percent(kernel.share(cycles))))));
}

function showSummary(kernel) {
  showHeader(kernel);
  const ranked = (key) => some(kernel.lines.filter((line) => line[key] > 0).sort((a, b) => b[key] - a[key]), 5,
      (line) => rowEntry(kernel, line.row, whole(line[key])));
  const panels = [
    panel('launch', 'Launch', kernel.launch.map((text) => element('div', '', text))),
    panel('comparison', 'Comparison', kernel.comparison ? comparisonEntries(kernel.comparison) : []),
    panel('hottest', 'Most stalled', some(kernel.hottest, 5, (line) => rowEntry(kernel, line.row, percent(kernel.share(line.stalled))))),
    panel('measured', 'Most stalled on the GPU', ranked('measured')),
    panel('conflicts', 'Bank conflict cycles', ranked('conflicts')),
    panel('loops', 'Loops', some(kernel.loops, 5, (loop) => loopEntry(kernel, loop))),
    panel('findings', 'Findings', kernel.findings.length === 0 ? [element('div', 'quiet', 'None.')] :
        some(kernel.findings, 4, (finding) => findingEntry(kernel, finding))),
    panel('pipes', 'Pipes busy', kernel.pipes.filter(([, share]) => share > 0).map(pipeEntry)),
    panel('assumptions', 'Assumed', some(kernel.assumptions, 12, assumptionEntry)),
  ];
  byId('panels').replaceChildren(...panels.filter(Boolean));
  byId('selection').replaceChildren();
}

function showSelection(kernel, row) {
  const {texts, origins, originNames} = kernel.listing;
  const line = kernel.lineAt.get(row) || {count: 0, stalls: [], awaited: []};
  const related = (title, rows) => rows.length === 0 ? [] :
      [element('h2', '', title), ...some(rows, 3, ([other, cycles]) => rowEntry(kernel, other, whole(cycles)))];
  const cost = (cycles) => figure(`${whole(cycles)} cycles, ${(cycles / Math.max(line.count, 1)).toFixed(1)} each`);
  const title = `${kernel.placeName(row)} · ran ${whole(line.count)} time${line.count === 1 ? '' : 's'}`;
  byId('selection').replaceChildren(panel('chosen', title, [
    element('code', '', texts[row].trim()),
    origins[row] > 0 && element('div', 'quiet', `from ${originNames[origins[row]]}`),
    ...line.stalls.map(([cause, cycles]) => entry(element('span', '', swatch(cause), cause), cost(cycles))),
    line.conflicts > 0 && entry(element('span', '', 'bank conflicts'), cost(line.conflicts)),
    line.measured > 0 && entry(element('span', '', 'stalled on the GPU'), cost(line.measured)),
    ...related('Waited for', line.awaited),
    ...related('Held up', kernel.waitersOf.get(row) || []),
    ...some(kernel.findingsAt.get(row) || [], 5, (finding) => findingDetails(kernel, finding)),
  ]));
}
