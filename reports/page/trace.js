// How far the simulator is from a GPU's trace. A gap is simulated less measured cycles.
/* global element, whole, signed, percent, figure, quiet, panel, some */
/* exported gapTone, accuracySentence, tracePanels */

const gapTone = (gap) => gap > 0 ? 'over' : gap < 0 ? 'under' : 'quiet';
const errorOf = (measured, simulated) => simulated / Math.max(measured, 1) - 1;

// A run lasts until its last wave ends, so its length may be right where the waves' lives are far off.
function accuracySentence(kernel) {
  const error = errorOf(kernel.measuredWaveCycles, kernel.waveCycles);
  const [worst] = kernel.widestGaps;
  const verdict = error === 0 ? 'as long as' : `${percent(Math.abs(error))} ${error > 0 ? 'longer' : 'shorter'} than`;
  return [
    element('b', gapTone(error), `A wave’s life in the simulator is ${verdict} on the GPU.`),
    ...!worst ? [] : [' The largest gap is at ', kernel.link(worst.row),
      `: ${whole(worst.measured)} stall cycles measured, ${whole(worst.stalled)} simulated.`],
  ];
}

function gapTable(rows) {
  const titles = ['measured', 'simulated', 'gap'].map((text) => figure(text));
  return element('div', 'gaps', quiet(element('span'), ...titles), ...rows);
}

function gapRow(label, measured, simulated, gap) {
  return element('div', '', label, figure(whole(measured)), figure(whole(simulated)), figure(gap, gapTone(simulated - measured)));
}

function tracePanels(kernel) {
  const lineRow = ({row, measured, stalled, gap}) =>
    gapRow(element('span', 'clipped', kernel.link(row), ' ', element('code', '', kernel.statement(row))), measured, stalled, signed(gap));
  const totalRow = (label, measured, simulated) =>
    gapRow(element('span', '', label), measured, simulated, signed(errorOf(measured, simulated), percent));
  const measured = kernel.lines.filter((line) => line.measured > 0).sort((a, b) => b.measured - a.measured);
  return [
    panel('gaps', 'Largest gaps', kernel.widestGaps.length === 0 ? [quiet('Every line stalls as long as on the GPU.')] : [
      gapTable(some(kernel.widestGaps, 6, lineRow)),
      quiet('Stall cycles, summed over the traced waves. A line is tinted where the simulator stalls ',
          element('b', 'over', 'longer'), ' or ', element('b', 'under', 'shorter'), ' than the GPU.'),
    ]),
    panel('against', 'Cycles in all', [gapTable([
      totalRow('all waves', kernel.measuredWaveCycles, kernel.waveCycles),
      totalRow('the run', kernel.measuredCycles, kernel.cycles),
    ]), quiet('The waves’ lives are added up. The run lasts from the first start to the last end.')]),
    measured.length > 0 && panel('measured', 'Most stall cycles on the GPU', [gapTable(some(measured, 5, lineRow))]),
  ];
}
