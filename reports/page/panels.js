// The panels beside the listing.
/* global byId, element, whole, percent, swatch, loopLink */
/* exported showPanels, showSelection */

const entry = (...cells) => element('div', 'entry', ...cells);
const figure = (text) => element('span', 'figure', text);

const folded = new Set();

function panel(id, title, entries) {
  if (entries.length === 0) return null;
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

function rowEntry(kernel, row, value) {
  return entry(kernel.link(row), element('code', 'clipped', kernel.statement(row)), figure(value));
}

function findingEntry(kernel, finding) {
  const {cost} = finding;
  return element('div', '', kernel.link(finding.row), ' ', element('b', finding.severity, finding.rule), ` ${finding.message}`,
      cost && cost.cycles > 0 && element('span', 'quiet', ` (${cost.cycles} cycles${cost.perIteration ? ' per iteration' : ''})`));
}

function findingDetails(kernel, finding) {
  const quoted = (row, statement) => row !== null && element('code', 'quoted', statement || kernel.statement(row));
  const remark = ({row, where, message}, kind) => element('div', kind, row === null ? where : kernel.link(row), `: ${message}`);
  const help = (finding.help || []).map((each) => remark(each, 'repair'));
  if (help.length === 0 && finding.fix) help.push(remark({row: finding.row, message: `insert ${finding.fix} before this line`}, 'repair'));
  return element('div', '', findingEntry(kernel, finding),
      (finding.rule === 'lds-race' || 'statement' in finding) && quoted(finding.row, finding.statement),
      ...(finding.uses || []).flatMap((use) => [remark(use, 'quiet'), quoted(use.row)]),
      ...finding.producer === null ? [] :
          [remark({row: finding.producer, message: finding.producerNote || 'issued here'}, 'quiet'),
            quoted(finding.producer, finding.producerStatement)],
      ...help);
}

// A time that a fault gave is not shown as a gain.
function changeFigure({before, after, change}, isSound) {
  const kind = !isSound || after === before || change === 'gone' ? 'quiet' : after > before ? 'slower' : 'faster';
  return element('span', '', `${whole(before)} → ${whole(after)} `, element('b', kind, change));
}

function newFindingEntry({severity, rule, where, message, statement}) {
  return element('div', '', `${where} `, element('b', severity, rule), ` ${message}`, element('code', 'quoted', statement));
}

function comparisonEntries(kernel, {other, summary, isSound, caveats, assumptions, totals, loops, stalls, lines, edits}) {
  const total = (change, ...label) =>
    element('div', 'entry wrapped', element('span', '', ...label), changeFigure(change, isSound));
  const line = (change) => {
    const {row, name, otherPlace, otherName} = change;
    const isSame = row !== null && otherName === name;
    return element('div', '', total(change, row === null ? 'new' : kernel.link(row), otherPlace ? `, there ${otherPlace}` : ', gone'),
        row !== null && element('code', isSame ? 'quoted' : 'quoted removed', name),
        otherPlace && !isSame && element('code', 'quoted added', otherName));
  };
  const part = (title, changes, toEntry) => changes.length === 0 ? [] : [element('h2', '', title), ...some(changes, 4, toEntry)];
  return [
    element('div', 'quiet', `From this file to ${other}: ${summary}`),
    ...caveats.map((text) => element('div', 'warning', text)),
    ...totals.map((change) => total(change, change.name)),
    ...part('Changed lines, and their stalls', edits, line),
    ...part('Cycles in an iteration', loops, (loop) => total(loop, loop.row === null ? loop.name : kernel.link(loop.row, loop.name))),
    ...part('Stalls by cause', stalls, (change) => total(change, change.name)),
    ...part('Stalls by line', lines, line),
    ...part('Assumed in the comparison', assumptions, assumptionEntry),
  ];
}

function loopEntry(kernel, loop) {
  const made = entry(element('span', 'clipped', loopLink(kernel, loop)),
      element('span', 'quiet', `×${whole(loop.iterations)}`), figure(`${loop.cycles.toFixed(1)} cycles each`));
  made.style.paddingLeft = `${10 * Math.min(loop.depth - 1, 8)}px`;
  return made;
}

function sourceEntries(kernel) {
  const {origins, originNames} = kernel.listing;
  if (originNames.length === 1) return [element('div', 'quiet', 'The input names none. A compiler adds them with -g.')];
  const sums = new Map();  // The row of each is its most stalled.
  for (const {row, stalled} of kernel.hottest.filter((line) => origins[line.row] > 0)) {
    if (!sums.has(origins[row])) sums.set(origins[row], {row, cycles: 0});
    sums.get(origins[row]).cycles += stalled;
  }
  return some([...sums.values()].sort((a, b) => b.cycles - a.cycles), 5, ({row, cycles}) => entry(
      element('span', 'clipped', kernel.link(row, originNames[origins[row]].replace(/.*[/\\]/s, ''))),
      figure(percent(kernel.share(cycles)))));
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

function showPanels(kernel, verdict) {
  const ranked = (key, detail) => some(kernel.lines.filter((line) => line[key] > 0).sort((a, b) => b[key] - a[key]), 5,
      (line) => element('div', '', rowEntry(kernel, line.row, whole(line[key])), detail && element('div', 'quiet', line[detail])));
  const findings = panel('findings', 'Findings', kernel.findings.length === 0 ? [element('div', 'quiet', 'None.')] :
      some(kernel.findings, 4, (finding) => findingEntry(kernel, finding)));
  const hasErrors = kernel.findings.some((finding) => finding.severity === 'error');
  const panels = [
    verdict && panel('new-findings', 'New in the other version', some(verdict.findings, 4, newFindingEntry)),
    hasErrors && findings,
    panel('launch', 'Launch', kernel.launch.map((text) => element('div', '', text))),
    panel('comparison', 'Comparison', kernel.comparison ? comparisonEntries(kernel, kernel.comparison) : []),
    panel('hottest', 'Most stalled', some(kernel.hottest, 5, (line) => rowEntry(kernel, line.row, percent(kernel.share(line.stalled))))),
    panel('measured', 'Most stalled on the GPU', ranked('measured')),
    panel('conflicts', 'Bank conflict cycles', ranked('conflicts', 'collision')),
    panel('loops', 'Loops', some(kernel.loops, 5, (loop) => loopEntry(kernel, loop))),
    !hasErrors && findings,
    panel('sources', 'Source lines', sourceEntries(kernel)),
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
    line.collision && element('div', 'quiet', line.collision),
    line.measured > 0 && entry(element('span', '', 'stalled on the GPU'), cost(line.measured)),
    ...related('Waited for', line.awaited),
    ...related('Held up', kernel.waitersOf.get(row) || []),
    ...some([...kernel.findingsAt.get(row) || [], ...kernel.racesFrom.get(row) || []], 5, (finding) => findingDetails(kernel, finding)),
  ]));
}
