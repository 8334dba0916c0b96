// The panels of --compare. The listing is of this file, and the other version is shown as changes to it.
/* global element, whole, fileName, quiet, panel, some, section, assumptionEntry, findingEntry, loopLink */
/* exported comparisonPanels, resultsSentence */

const RESULTS = {
  different: ['error', 'The results differ:'],
  unknown: ['warning', 'The results could not be compared:'],
  same: ['', 'The results are the same'],
};

function resultsSentence({kind, reason, madeUp}) {
  return [element('b', ...RESULTS[kind]), ` ${reason}. `, element('span', 'quiet', madeUp && `Made up for the run: ${madeUp}.`)];
}

// A time that a fault gave is not shown as a gain.
function changeFigure({before, after, change}, isSound) {
  const kind = !isSound || after === before || change === 'gone' ? 'quiet' : after > before ? 'slower' : 'faster';
  return element('span', '', `${whole(before)} → ${whole(after)} `, element('b', kind, after === before ? '' : change));
}

function changeEntry(kernel, other, {row, isAbove, kind, before, after, number, note}) {
  const place = kind === 'added' ? [isAbove ? 'added before ' : 'added after ', kernel.link(row)] : [kernel.link(row)];
  const otherPlace = number && `${number.startsWith('0x') ? '' : 'line '}${number} of ${other}`;
  return element('div', '', ...place, element('span', 'quiet', otherPlace ? ` → ${otherPlace}` : ' removed', note && `: ${note}`),
      before && element('code', 'quoted removed', before), after && element('code', 'quoted added', after));
}

function timeEntries(kernel, other, {isSound, caveats, totals, loops, stalls, lines}) {
  const total = (change, ...label) => element('div', 'entry wrapped', element('span', '', ...label), changeFigure(change, isSound));
  const loopEntry = (change) => {
    const loop = kernel.loops.find(({row}) => row === change.row);
    return total(change, loop ? loopLink(kernel, loop, change.name) : `${change.name}, only in ${other}`);
  };
  const lineEntry = (change) => element('div', '',
      total(change, change.row === null ? `${change.otherPlace} of ${other}` : kernel.link(change.row)),
      element('code', 'quoted', change.name));
  return [
    ...caveats.map((text) => element('div', 'warning', text)),
    ...totals.map((change) => total(change, change.name)),
    ...section('Cycles in an iteration', loops, 4, loopEntry),
    ...section('Stalls by cause', stalls, 4, (change) => total(change, change.name)),
    ...section('Stalls by line', lines, 4, lineEntry),
  ];
}

function newFindingEntry(kernel, finding) {
  const made = findingEntry(kernel, finding, finding.where);
  made.append(element('code', 'quoted', finding.statement));
  return made;
}

// Functions that were added, or that no kernel of this page calls.
function otherFunctionEntry(kernel, {name, summary, tone, findings}) {
  return element('div', 'spaced', element('b', '', name), ': ', element('span', tone, summary),
      ...some(findings, 2, (finding) => newFindingEntry(kernel, finding)));
}

// Results that differ are in the header.
function comparisonPanels(kernel, verdict) {
  const other = fileName(verdict.other) === fileName(kernel.path) ? 'the new version' : fileName(verdict.other);
  const others = panel('other-functions', 'Other functions', some(verdict.others, 4, (each) => otherFunctionEntry(kernel, each)));
  if (!kernel.comparison) return [others];
  const {summary, results, findings, cured, leftOut, time, assumptions} = kernel.comparison;
  const isFaultElsewhere = verdict.others.some(({tone}) => tone === 'error');
  return [
    panel('new-findings', 'New findings', some(findings, 4, (finding) => newFindingEntry(kernel, finding))),
    isFaultElsewhere && others,
    panel('changes', 'Changed lines', [...some(kernel.urgentChanges, 4, (change) => changeEntry(kernel, other, change)),
      ...leftOut.map((text) => element('div', 'warning', text))]),
    panel('cured', 'Cured findings', some(cured, 4, (finding) => findingEntry(kernel, finding))),
    results && results.kind !== 'different' && panel('results', 'Results', [element('div', '', ...resultsSentence(results))]),
    panel('comparison', 'Comparison', [
      quiet(`From this file to ${verdict.other}: ${summary}`),
      ...time ? timeEntries(kernel, other, time) : [],
      ...section('Assumed in the comparison', assumptions.map((text) => text.replace(/^assumed: /, '')), 1, assumptionEntry),
    ]),
    !isFaultElsewhere && others,
  ];
}
