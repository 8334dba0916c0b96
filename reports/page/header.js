// The header: what is wrong with the kernel, how long it takes, and why.
/* global byId, element, whole, counted, percent, swatch, stack */
/* exported showHeader */

function alertsOf(kernel) {
  const first = (severity) => {
    const found = kernel.findings.filter((finding) => finding.severity === severity);
    if (found.length === 0) return null;
    const callee = found[0].function && found[0].function !== kernel.name ? `, in ${found[0].function}` : '';
    return element('span', '', element('b', severity, counted(found.length, severity)), found.length === 1 ? ': ' : ', first ',
        `${found[0].rule} at `, kernel.link(found[0].row), `${callee}.`);
  };
  return [kernel.stopped && element('b', 'error', `The run ${kernel.stopped}.`), first('error'), first('warning')].filter(Boolean);
}

function adviceOf(kernel) {
  return kernel.advice.map((advice) => element('p', '', element('b', '', `Saves ${advice.gain.toFixed(0)}%: `), advice.message,
      ...advice.row === null ? [] : [' See ', kernel.link(advice.row), '.']));
}

// `verdict` is null without --compare.
function showHeader(kernel, verdict) {
  document.title = `${kernel.name} – wavecnt`;
  byId('name').textContent = kernel.name;
  byId('path').textContent = `${kernel.target} · ${kernel.path}`;
  const totals = [[kernel.cycles, 'cycle'], [kernel.instructions, 'instruction'], [kernel.waves, 'wave'], [kernel.simds, 'SIMD']];
  if (kernel.measuredCycles !== null) totals.splice(1, 0, [kernel.measuredCycles, 'measured cycle']);
  byId('totals').replaceChildren(
      kernel.microseconds === null ? '' : element('span', '', element('b', '', kernel.microseconds.toFixed(2)), ' µs'),
      ...totals.map(([count, noun]) => element('span', '', element('b', '', whole(count)), ` ${noun}${count === 1 ? '' : 's'}`)));
  byId('alerts').replaceChildren(...alertsOf(kernel));
  byId('verdict').replaceChildren(...verdict ? [element('b', verdict.tone, verdict.text)] : []);
  byId('bottleneck').textContent = kernel.bottleneck;
  byId('advice').replaceChildren(...adviceOf(kernel));
  const times = [['issue', kernel.issueCycles], ...kernel.stalls];
  byId('shares').replaceChildren(...stack(times, kernel.waveCycles));
  byId('legend').replaceChildren(...times.map(([activity, cycles]) =>
    element('span', '', swatch(activity), `${activity} `, element('span', 'quiet', percent(kernel.share(cycles))))));
}
