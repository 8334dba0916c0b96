// The choice among the kernels, each marked with its faults and with what a comparison has found.
/* global byId, element, whole, counted, findingsOf */
/* exported offerKernels, firstKernel */

// In words. Empty for a sound kernel.
function faultsOf(kernel, data) {
  const findings = findingsOf(kernel, data.listings[kernel.listing]);
  const count = (severity) => findings.filter((finding) => finding.severity === severity).length;
  const [errors, warnings] = [count('error'), count('warning')];
  return [
    errors > 0 && counted(errors, 'error'), errors === 0 && kernel.stale.length > 0 && 'a stale register',
    warnings > 0 && counted(warnings, 'warning'), kernel.stopped && 'unfinished',
  ].filter(Boolean).join(', ');
}

// The mark comes first, since a name may be too long for the box.
function markOf(kernel, data) {
  const faults = faultsOf(kernel, data);
  if (!data.verdict) return faults && `⚠ ${faults}: `;
  const {worst = 'not compared', tone, hasChanged} = kernel.comparison || {};
  const change = worst || (hasChanged ? 'changed' : 'unchanged');
  return `${tone === 'error' || faults ? '⚠ ' : ''}${change}${faults && `; had ${faults}`}: `;
}

// The one that has changed most, or else the first with an error, or else with any fault.
function firstKernel(data) {
  const urgency = (kernel) => {
    const faults = faultsOf(kernel, data);
    const {hasChanged, rank} = kernel.comparison || {};
    return hasChanged ? [0, rank] : [/error|stale/.test(faults) ? 1 : faults ? 2 : 3, 0];
  };
  const ranked = data.kernels.map((kernel, index) => [...urgency(kernel), index]);
  return ranked.sort((a, b) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2])[0][2];
}

function offerKernels(data, choose) {
  const selector = byId('kernels');
  for (const kernel of data.kernels) {
    selector.append(element('option', '', markOf(kernel, data), `${kernel.name} (${kernel.target}): ${whole(kernel.cycles)} cycles`));
  }
  selector.hidden = data.kernels.length === 1;
  byId('name').hidden = !selector.hidden;
  selector.addEventListener('change', () => choose(selector.selectedIndex));
}
