// A finding in its three sizes: in a list, under its line, and in full.
/* global element, whole, sentence, figure, quiet */
/* exported findingEntry, findingRemark, findingDetails, repairsOf */

const MOST_STALE_ROWS = 6;

// The links of a hand-off through global memory, from the writer to the reader. Each has its ways to be missing, under
// the keys of listing_data.cpp: words to put before the place, and words for when there is none.
const CHAIN = [
  ['wait', {drain: ['missing before', 'missing']}],
  ['write-back', {writeback: ['missing before', 'missing'], writebackWait: ['not waited for before', 'not waited for']}],
  ['flag or barrier', {order: ['', 'missing'], scope: ['', 'has too narrow a scope']}],
  ['invalidate', {invalidate: ['missing after', 'missing'], invalidateWait: ['not waited for after', 'not waited for']}],
];

// Each has a message, and a row or else a place in words.
function repairsOf(finding) {
  return finding.help || (finding.fix ? [{row: finding.row, message: `insert ${finding.fix} before this line`}] : []);
}

function messageOf({message, cost}) {
  return cost && cost.cycles > 0 ? `${message} (costs ${cost.cycles} cycles${cost.perIteration ? ' an iteration' : ''})` : message;
}

const placeOf = (kernel, {row, where}, text) => row === null ? where : kernel.link(row, text);

// A long message is cut where the link leads to the whole of it. `placeText` stands in for the row's own name.
function findingEntry(kernel, finding, placeText) {
  const {margin, severity, rule, row} = finding;
  const heading = element('div', 'entry wrapped', element('span', '', placeOf(kernel, finding, placeText)), element('b', severity, rule),
      figure(margin && `margin ${whole(margin.cycles)}`, 'quiet'));
  if (margin) heading.lastChild.title = sentence(margin.text);
  return element('div', 'spaced', heading, element('div', row !== null && severity !== 'perf' && 'brief', messageOf(finding)));
}

// A link that is not marked may be there, or not be needed on this GPU, or lie in the half that was not seen.
function chainOf(kernel, missingLinks) {
  const lack = ([key, [before, alone]]) => missingLinks[key] === null ? [` ${alone}`] : [` ${before} `, kernel.link(missingLinks[key])];
  return element('div', 'chain quiet', 'Hand-off:', ...CHAIN.flatMap(([name, ways], index) => {
    const lacks = Object.entries(ways).filter(([key]) => key in missingLinks);
    const link = element('span', lacks.length > 0 ? 'step missing' : 'step', name, ...lacks.flatMap(lack));
    return [index > 0 && element('span', '', '→'), link];
  }));
}

// The children of a remark in the listing. A finding of the other version has no producer here.
function findingRemark(kernel, finding, title = `${finding.severity}: ${finding.rule}`) {
  const {producer = null, margin} = finding;
  const repair = (help) => element('div', 'repair cure', 'Repair',
      ...help.row === finding.row && help.row !== null ? [] : [' at ', placeOf(kernel, help)], `: ${help.message}`);
  return [
    element('b', '', title), ' ', element('span', 'plain', messageOf(finding)),
    producer !== null && element('span', 'quiet', ' · see ', kernel.link(producer)),
    finding.missingLinks && chainOf(kernel, finding.missingLinks),
    margin && element('div', 'margin quiet', sentence(margin.text)),
    ...finding.severity === 'perf' ? [] : repairsOf(finding).slice(0, 4).map(repair),
  ];
}

// What the remark in the listing has no room for.
function findingDetails(kernel, finding) {
  const {producer, run} = finding;
  const quoted = (row, statement) => row !== null && element('code', 'quoted', statement || kernel.statement(row));
  const remark = (said, kind) => element('div', kind, placeOf(kernel, said), `: ${said.message}`);
  const staleRows = kernel.staleRowsOf.get(finding) || [];
  const isTwoSided = finding.rule.endsWith('-race') || 'statement' in finding;
  return element('div', 'spaced',
      element('div', '', element('b', finding.severity, finding.rule), ' at ', kernel.link(finding.row)),
      isTwoSided && quoted(finding.row, finding.statement),
      ...(finding.uses || []).flatMap((use) => [remark(use, 'quiet'), quoted(use.row)]),
      ...producer === null ? [] :
          [remark({row: producer, message: finding.producerNote || 'issued here'}, 'quiet'), quoted(producer, finding.producerStatement)],
      ...repairsOf(finding).map((help) => remark(help, 'repair cure')),
      staleRows.length > 0 && element('div', 'stale', 'The simulated run used the register too soon at ',
          ...kernel.links(staleRows.slice(0, MOST_STALE_ROWS)), staleRows.length > MOST_STALE_ROWS ? ' and others.' : '.'),
      run && quiet(`A run shows it, with these made up: ${run.madeUp}. To repeat it:`),
      run && element('code', 'command', run.command));
}
