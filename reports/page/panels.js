// The panels beside the listing, the most pressing first.
/* global byId, element, whole, percent, fileName, withCode, loopLink, isFault, entry, figure, quiet, panel, some, section,
   rowEntry, assumptionEntry, findingEntry, comparisonPanels, tracePanels */
/* exported showPanels */

const MOST_ADVISED_ROWS = 6;

function adviceEntry(kernel, {kind, gain, message, rows, sources}, tone) {
  const places = rows.length > 0 && quiet('At ', ...kernel.links(rows.slice(0, MOST_ADVISED_ROWS)),
      rows.length > MOST_ADVISED_ROWS && ' and others', sources.length > 0 && `; from ${sources.map(fileName).join(', ')}`);
  const saving = Math.round(gain) < 0 ? `loses ${Math.round(-gain)}%` : `saves ${Math.abs(Math.round(gain))}%`;
  return element('div', 'spaced', entry(element('b', '', kind), element('b', tone, saving)), ...withCode(message), places);
}

function advicePanel(kernel) {
  // Nothing else on the page suggests these two changes, so there is no need to warn against them.
  const futile = kernel.futileChanges.filter(({kind}) => kind !== 'tail' && kind !== 'waits');
  const futileEntry = (advice) => adviceEntry(kernel, advice, 'quiet');
  if (kernel.advice.length === 0) return panel('advice', 'What would not help', futile.map(futileEntry));
  return panel('advice', 'What to change', [
    ...kernel.advice.map((advice) => adviceEntry(kernel, advice, 'faster')),
    kernel.advice.length > 1 && element('div', 'spaced quiet', 'Each was simulated by itself, so the savings do not add up.'),
    ...section('What would not help', futile, 2, futileEntry),
  ]);
}

function loopEntry(kernel, loop) {
  const made = entry(element('span', 'clipped', loopLink(kernel, loop)),
      element('span', 'quiet', `×${whole(loop.iterations)}`), figure(`${loop.cycles.toFixed(1)} cycles each`));
  made.style.paddingLeft = `${10 * Math.min(loop.depth - 1, 8)}px`;
  return made;
}

function sourceEntries(kernel) {
  const {origins, originNames} = kernel.listing;
  if (originNames.length === 1) return [quiet('The input names none. A compiler adds them with -g.')];
  const sums = new Map();  // The row of each is its most stalled.
  for (const {row, stalled} of kernel.hottest.filter((line) => origins[line.row] > 0)) {
    if (!sums.has(origins[row])) sums.set(origins[row], {row, cycles: 0});
    sums.get(origins[row]).cycles += stalled;
  }
  return some([...sums.values()].sort((a, b) => b.cycles - a.cycles), 5, ({row, cycles}) => entry(
      element('span', 'clipped', kernel.link(row, fileName(originNames[origins[row]]))), figure(stallText(kernel, cycles))));
}

// A trace's page has all its stalls in cycles, so that they can be held against the measured ones.
function stallText(kernel, cycles) {
  return kernel.isTraced ? `${whole(cycles)} simulated` : percent(kernel.share(cycles));
}

function pipeEntry([pipe, share]) {
  const bar = element('div', 'stack');
  bar.style.width = `${100 * share}%`;
  return entry(element('span', 'pipe', pipe), element('div', 'gauge', bar), figure(percent(share)));
}

function findingsPanel(kernel) {
  const doubts = kernel.listing.raceAssumptions.filter((assumption) => kernel.functions.includes(assumption.function));
  return panel('findings', 'Findings', [
    ...kernel.findings.length === 0 ? [quiet('None.')] : some(kernel.findings, 4, (finding) => findingEntry(kernel, finding)),
    ...section('Assumed in the search for LDS races', doubts, 2, ({text}) => quiet(text)),
  ]);
}

// `verdict` is null without --compare.
function showPanels(kernel, verdict) {
  const conflicts = kernel.lines.filter((line) => line.conflicts > 0).sort((a, b) => b.conflicts - a.conflicts);
  const hasFaults = kernel.findings.some(isFault);
  const panels = [
    ...verdict ? comparisonPanels(kernel, verdict) : [],
    ...kernel.isTraced ? tracePanels(kernel) : [],
    hasFaults && findingsPanel(kernel),
    panel('run', 'In this run', some(kernel.runRemarks, 4, ({row, tone, message}) =>
      element('div', tone, kernel.link(row), ` ${message}`))),
    advicePanel(kernel),
    panel('launch', 'Launch', kernel.launch.map((text) => element('div', '', text))),
    panel('hottest', 'Most stalled', some(kernel.hottest, 5, (line) => rowEntry(kernel, line.row, stallText(kernel, line.stalled)))),
    panel('conflicts', 'Bank conflict cycles', some(conflicts, 5, (line) =>
      element('div', '', rowEntry(kernel, line.row, whole(line.conflicts)), quiet(line.collision)))),
    panel('loops', 'Loops', some(kernel.loops, 5, (loop) => loopEntry(kernel, loop))),
    !hasFaults && findingsPanel(kernel),
    panel('sources', 'Source lines', sourceEntries(kernel)),
    panel('pipes', 'Pipes busy', kernel.pipes.filter(([, share]) => share > 0).map(pipeEntry)),
    panel('assumptions', 'Assumed', some(kernel.assumptions, 12, assumptionEntry)),
  ];
  byId('panels').replaceChildren(...panels.filter(Boolean));
  byId('panels').scrollTop = 0;
}
