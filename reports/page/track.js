// One wave's slices, and where in them a loop runs.
/* global whole */
/* exported Track, findIteration */

// A loop may begin with instructions that take no cycle, such as s_delay_alu, and those have no slice.
const MOST_SILENT_LINES = 4;

class Track {
  constructor({wave, start, exact, slices}) {
    Object.assign(this, {wave, exact, slices, count: slices.length / 3});
    this.begins = new Float64Array(this.count + 1);
    this.begins[0] = start;
    for (let index = 0; index < this.count; ++index) this.begins[index + 1] = this.begins[index] + slices[3 * index];
    this.start = start;
    this.exactEnd = this.begins[exact];
    this.end = this.begins[this.count];
  }

  line(index) {
    return this.slices[3 * index + 1];
  }

  activity(index) {
    return this.slices[3 * index + 2];
  }

  // The slice that holds the cycle, or else the nearest.
  indexAt(cycle) {
    let [low, high] = [0, this.count - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.begins[middle] <= cycle) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}

// When each of the iterations begins that are recorded slice by slice.
function iterationStarts(kernel, track, loop) {
  const header = kernel.lines.findIndex((line) => line.row >= loop.row);
  for (let line = header; line <= header + MOST_SILENT_LINES; ++line) {
    const issues = [...Array(track.exact).keys()].filter((index) => track.activity(index) === 0 && track.line(index) === line);
    if (issues.length > 0) return issues.map((index) => track.begins[index]);
  }
  return [];
}

// [from, span] of the windows of sums that name a line of the loop, or null.
function summedStretch(kernel, track, loop) {
  const lastRow = kernel.listing.targets.reduce((last, [from, to]) => to === loop.row ? Math.max(last, from) : last, loop.row);
  let [first, last] = [null, null];
  for (let index = track.exact; index < track.count; ++index) {
    const {row} = kernel.lines[track.line(index)];
    if (row >= loop.row && row <= lastRow) [first, last] = [first === null ? index : first, index];
  }
  if (first === null) return null;
  const {window} = kernel.timeline;
  const windowStart = (index) => track.begins[index] - (track.begins[index] - track.exactEnd) % window;
  return [windowStart(first), windowStart(last) + window - windowStart(first)];
}

// The best that the timeline has of a loop: `range` is [from, span] or null, and `text` says what it is, or why it is none.
function findIteration(kernel, tracks, loop) {
  for (const track of tracks) {
    const starts = iterationStarts(kernel, track, loop);
    const spans = starts.slice(1).map((end, index) => [starts[index], end - starts[index]]).sort((a, b) => a[1] - b[1]);
    const isOnlyOneWhole = starts.length === 1 && (track.exact === track.count || starts[0] + loop.cycles <= track.exactEnd);
    if (spans.length === 0 && !isOnlyOneWhole) continue;
    const range = spans[spans.length >> 1] || [starts[0], loop.cycles];
    return {range, text: `This is a typical iteration of ${loop.label}, in wave ${track.wave}.`};
  }
  const help = 'For single iterations, lower --trip or --waves, or choose one kernel with --kernel.';
  for (const track of tracks) {
    const range = summedStretch(kernel, track, loop);
    if (!range) continue;
    const sums = `sums over ${whole(kernel.timeline.window)} cycles`;
    return {range, text: `Wave ${track.wave} runs ${loop.label} here, where the timeline has only ${sums}. ${help}`};
  }
  return {range: null, text: `The timeline cannot show ${loop.label}: it runs in a part that is coarsened or cut. ${help}`};
}
