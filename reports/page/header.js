// The header: what is wrong with the kernel, how long it takes, and why.
/* global byId, element, whole, counted, percent, swatch, stack, addressOf, findingsOf, accuracySentence,
   resultsSentence */
/* exported showHeader */

const LONG_NAME = 44;  // In characters.
const LEAST_SHARE_IN_LEGEND = 0.005;

// Those of other kernels, and of functions that no kernel calls. The link leads to the first.
function errorsElsewhere(kernel, data) {
  const own = new Set(kernel.findings);
  const errors = data.listings.flatMap((listing, index) =>
    listing.findings.filter((finding) => finding.severity === 'error' && !own.has(finding)).map((finding) => ({finding, index})));
  if (errors.length === 0) return null;
  const {finding, index} = errors[0];
  const hasIt = (other) => other.listing === index && findingsOf(other, data.listings[index]).includes(finding);
  const host = Math.max(data.kernels.findIndex(hasIt), data.kernels.findIndex((other) => other.listing === index));
  const link = element('a', '', `${counted(errors.length, 'error')} in other functions`);
  link.href = addressOf(host, finding.row);
  return element('span', '', 'The input has ', link, '.');
}

function alertsOf(kernel, data) {
  const first = (severity, noun = severity) => {
    const found = kernel.findings.filter((finding) => finding.severity === severity);
    if (found.length === 0) return null;
    const callee = found[0].function !== kernel.functions[0] ? `, in ${found[0].function}` : '';
    return element('span', '', element('b', severity, counted(found.length, noun)), found.length === 1 ? ': ' : ', starting with ',
        `${found[0].rule} at `, kernel.link(found[0].row), `${callee}.`);
  };
  const [remark] = kernel.runRemarks;
  const alerts = [
    kernel.stopped && element('b', 'error', `The run ${kernel.stopped}.`), first('error'), first('warning'),
    first('note', 'unchecked place'),
    remark && element('span', '', element('b', remark.tone, 'In this run'), ', at ', kernel.link(remark.row), `: ${remark.message}.`),
    errorsElsewhere(kernel, data),
  ].filter(Boolean);
  return data.verdict && alerts.length > 0 ? [element('span', 'quiet', 'Before the change:'), ...alerts] : alerts;
}

function totalsOf(kernel) {
  const total = (value, noun) => element('span', '', element('b', '', value), ` ${noun}`);
  const count = (number, noun) => total(whole(number), `${noun}${number === 1 ? '' : 's'}`);
  return [
    kernel.microseconds !== null && total(kernel.microseconds.toFixed(2), 'µs'),
    !kernel.isTraced && count(kernel.cycles, 'cycle'),  // A trace has two of these, and its panel compares them.
    count(kernel.instructions, 'instruction'), count(kernel.waves, 'wave'), count(kernel.simds, 'SIMD'),
  ].filter(Boolean);
}

// The verdict is of the whole input. With one kernel it says all that this would.
function changeOf({comparison}, data) {
  if (!comparison) return [];
  if (comparison.results && comparison.results.kind === 'different') return resultsSentence(comparison.results);
  if (data.kernels.length === 1) return [];
  return [element('b', comparison.tone, 'This kernel: '), comparison.hasChanged ? `${comparison.summary}.` : 'unchanged.'];
}

function showShares(kernel) {
  const times = [['issue', kernel.issueCycles], ...kernel.stalls];
  const isNamed = ([, cycles]) => kernel.share(cycles) >= LEAST_SHARE_IN_LEGEND;
  const shareText = ([activity, cycles]) => `${activity} ${percent(kernel.share(cycles))}`;
  const small = times.filter((time) => !isNamed(time));
  const rest = element('span', 'quiet', shareText(['others', small.reduce((sum, [, cycles]) => sum + cycles, 0)]));
  rest.title = small.map(shareText).join(', ');
  byId('shares').replaceChildren(...stack(times, kernel.waveCycles));
  byId('legend').replaceChildren(...times.filter(isNamed).map(([activity, cycles]) =>
    element('span', '', swatch(activity), `${activity} `, element('span', 'quiet', percent(kernel.share(cycles))))),
  ...small.length > 0 ? [rest] : []);
}

function showHeader(kernel, data) {
  const {verdict} = data;
  const isLong = kernel.name.length > LONG_NAME;
  document.title = `${kernel.name} – wavecnt`;
  byId('name').textContent = kernel.name;
  byId('name').classList.toggle('long', isLong);
  byId('full-name').textContent = isLong && byId('name').hidden ? kernel.name : '';
  byId('path').textContent = `${kernel.target} · ${kernel.path}`;
  byId('totals').replaceChildren(...totalsOf(kernel));
  byId('verdict').replaceChildren(...verdict ? [element('b', verdict.tone, verdict.text)] : []);
  byId('change').replaceChildren(...changeOf(kernel, data));
  byId('accuracy').replaceChildren(...kernel.isTraced ? accuracySentence(kernel) : []);
  byId('alerts').replaceChildren(...alertsOf(kernel, data));
  byId('bottleneck').textContent = `${kernel.isTraced ? 'Simulated: ' : ''}${kernel.bottleneck}`;
  showShares(kernel);
}
