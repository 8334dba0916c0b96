// The panel of the chosen line.
/* global byId, element, whole, signed, counted, fileName, swatch, isFault, figure, quiet, panel, some, section, rowEntry,
   findingDetails, gapTone */
/* exported showSelection */

// `isOwn` if the row is of this kernel or of a callee.
function selectionTitle(kernel, row, isOwn) {
  const place = kernel.placeName(row) || 'heading';
  if (kernel.listing.hasInstruction[row] === '0') return place;
  if (kernel.lineAt.has(row)) return `${place} · ran ${counted(kernel.lineAt.get(row).count, 'time')}`;
  return `${place} · ${isOwn ? 'did not run' : 'in no kernel of this report'}`;
}

function stallEntries(kernel, line) {
  const cost = (cycles) => figure(`${whole(cycles)} cycles, ${(cycles / Math.max(line.count, 1)).toFixed(1)} each`);
  const labelled = (value, ...label) => element('div', 'entry wrapped', element('span', '', ...label), value);
  const related = (title, rows) => section(title, rows, 3, ([other, cycles]) => rowEntry(kernel, other, whole(cycles)));
  return [
    ...!kernel.isTraced ? [] : [labelled(cost(line.measured), 'measured'), labelled(cost(line.stalled), 'simulated'),
      labelled(figure(`${signed(line.gap)} cycles`, gapTone(line.gap)), 'gap'),
      line.stalled > 0 && element('h2', '', 'Simulated, by cause')],
    ...line.stalls.map(([cause, cycles]) => labelled(cost(cycles), swatch(cause), cause)),
    line.conflicts > 0 && labelled(cost(line.conflicts), 'bank conflicts'),
    line.collision && quiet(line.collision),
    ...related('Waited for', line.awaited),
    ...related('Held up', kernel.waitersOf.get(line.row) || []),
  ];
}

function showSelection(kernel, row, isOwn) {
  const {texts, origins, originNames} = kernel.listing;
  const findings = [...kernel.findingsAt.get(row) || [], ...kernel.racesFrom.get(row) || []];
  const detailsOf = (chosen) => some(chosen, 5, (finding) => findingDetails(kernel, finding));
  const faults = detailsOf(findings.filter(isFault));
  const stalls = kernel.lineAt.has(row) ? stallEntries(kernel, kernel.lineAt.get(row)).filter(Boolean) : [];
  byId('selection').replaceChildren(panel('chosen', selectionTitle(kernel, row, isOwn), [
    element('code', '', texts[row].trim()),
    origins[row] > 0 && Object.assign(quiet(`from ${fileName(originNames[origins[row]])}`), {title: originNames[origins[row]]}),
    ...faults,
    faults.length > 0 && stalls.length > 0 && element('h2', '', 'Stalls'),
    ...stalls,
    ...detailsOf(findings.filter((finding) => !isFault(finding))),
  ]));
  byId('selection').scrollTop = 0;
}
