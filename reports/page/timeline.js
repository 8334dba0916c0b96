// The waves in time. Where slices are too thin to see, a column shows their shares of its time, one above the other.
/* global byId, element, whole, percent, sentence, clamp, themeColour, colourOf, swatch, prepareCanvas, oncePerFrame,
   Track, findIteration */
/* exported TimelineView */

const GUTTER = 56;
const AXIS = 18;
const COLUMN = 3;
const FEWEST_CYCLES = 16;

class TimelineView {
  constructor(choose) {
    this.canvas = byId('timeline');
    this.redraw = oncePerFrame(() => this.draw());
    this.listenToPointer(choose);
    this.canvas.addEventListener('wheel', (event) => {
      if (event.offsetX < GUTTER) return;  // There it scrolls through the waves.
      event.preventDefault();
      const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
      if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX * pixels);
      else this.zoom(Math.exp(event.deltaY * pixels / 300), this.cycleAt(event.offsetX));
    }, {passive: false});
    const zooms = {'+': 0.5, '-': 2, '0': Infinity};
    const arrows = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]};
    this.canvas.addEventListener('keydown', (event) => {
      const {key} = event;
      if (event.altKey || event.ctrlKey || event.metaKey || !(key in zooms || key in arrows)) return;
      event.preventDefault();
      if (key in zooms) this.zoom(zooms[key], this.cursor ? this.cursorCycle() : undefined);
      else if (event.shiftKey) this.pan(100 * arrows[key][0]);
      else this.step(...arrows[key], choose);
    });
    this.canvas.addEventListener('blur', () => this.dropCursor());
    for (const [id, key] of [['zoom-in', '+'], ['zoom-out', '-'], ['zoom-fit', '0']]) {
      byId(id).addEventListener('click', () => this.zoom(zooms[key]));
    }
  }

  listenToPointer(choose) {
    let drag = null;
    this.canvas.addEventListener('pointerdown', (event) => {
      drag = {x: event.clientX, moved: false};
      this.dropCursor();
      this.canvas.setPointerCapture(event.pointerId);
    });
    this.canvas.addEventListener('pointermove', (event) => {
      if (drag && (drag.moved || Math.abs(event.clientX - drag.x) > 3)) {
        this.pan(drag.x - event.clientX);
        drag = {x: event.clientX, moved: true};
      }
      this.pointer = drag ? null : {offsetX: event.offsetX, offsetY: event.offsetY};
      this.refreshTip();
    });
    this.canvas.addEventListener('pointerup', (event) => {
      const hit = drag && !drag.moved && this.hit(event);
      drag = null;
      if (!hit) return;
      this.cursor = {lane: this.tracks.indexOf(hit.track), index: hit.index};
      choose(hit.line.row);
    });
    this.canvas.addEventListener('pointercancel', () => drag = null);
    this.canvas.addEventListener('pointerleave', () => {
      this.pointer = null;
      this.showTip(null);
    });
  }

  show(kernel) {
    this.kernel = kernel;
    this.chosen = null;
    this.cursor = null;  // The slice that the keyboard is on.
    this.colours = kernel.activities.map(colourOf);
    this.tracks = kernel.timeline.tracks.map((track) => new Track(track));
    this.first = Math.min(...this.tracks.map((track) => track.start), Number.MAX_SAFE_INTEGER);
    this.last = Math.max(...this.tracks.map((track) => track.end), this.first + FEWEST_CYCLES);
    this.pitch = clamp(Math.floor(Math.min(192, 0.2 * innerHeight) / this.tracks.length), 3, 32);
    this.canvas.style.height = `${AXIS + this.pitch * this.tracks.length}px`;
    byId('timeline-notes').textContent = kernel.timeline.notes.map(sentence).join(' ');
    this.look(this.first, Infinity);
  }

  choose(row) {
    this.chosen = this.kernel.lines.findIndex((line) => line.row === row);
    this.redraw();
  }

  look(from, span) {
    this.span = clamp(span, FEWEST_CYCLES, this.last - this.first);
    this.from = clamp(from, this.first, this.last - this.span);
    byId('range').textContent = `cycles ${whole(this.from)} to ${whole(this.from + this.span)}`;
    byId('timeline-status').textContent = '';
    this.refreshTip();
    this.redraw();
  }

  showIteration(loop) {
    const {range, text} = findIteration(this.kernel, this.tracks, loop);
    if (range) this.look(...range);
    byId('timeline-status').textContent = text;
  }

  cursorCycle() {
    return this.tracks[this.cursor.lane].begins[this.cursor.index];
  }

  dropCursor() {
    this.cursor = null;
    this.refreshTip();
    this.redraw();
  }

  step(slices, lanes, choose) {
    if (this.tracks.length === 0) return;
    const {lane: before, index: at} = this.cursor || {lane: 0, index: this.tracks[0].indexAt(this.from) - slices};
    const lane = clamp(before + lanes, 0, this.tracks.length - 1);
    const track = this.tracks[lane];
    if (track.count === 0) return;
    const index = clamp(lane === before ? at + slices : track.indexAt(this.tracks[before].begins[at]), 0, track.count - 1);
    this.cursor = {lane, index};
    this.pointer = null;
    const isInSight = track.begins[index] >= this.from && track.begins[index] < this.from + this.span;
    this.look(isInSight ? this.from : track.begins[index] - this.span / 2, this.span);
    choose(this.kernel.lines[track.line(index)].row, {isStep: true});
  }

  refreshTip() {
    if (this.pointer) return this.showTip(this.hit(this.pointer), this.pointer);
    if (!this.cursor) return this.showTip(null);
    const {lane, index} = this.cursor;
    const track = this.tracks[lane];
    const windowCycles = index < track.exact ? 0 : this.kernel.timeline.window;
    this.showTip({track, index, windowCycles, line: this.kernel.lines[track.line(index)]},
        {offsetX: GUTTER + (this.cursorCycle() - this.from) / this.cyclesPerPixel(), offsetY: AXIS + lane * this.pitch});
  }

  zoom(factor, about = this.from + this.span / 2) {
    const span = clamp(this.span * factor, FEWEST_CYCLES, this.last - this.first);
    this.look(about - (about - this.from) * span / this.span, span);
  }

  pan(pixels) {
    this.look(this.from + pixels * this.cyclesPerPixel(), this.span);
  }

  cyclesPerPixel() {
    return this.span / Math.max(this.canvas.clientWidth - GUTTER, 1);
  }

  cycleAt(x) {
    return this.from + (x - GUTTER) * this.cyclesPerPixel();
  }

  hit({offsetX, offsetY}) {
    const lane = (offsetY - AXIS) / this.pitch;
    const track = this.tracks[Math.floor(lane)];
    let cycle = this.cycleAt(offsetX);
    if (!track || offsetX < GUTTER || cycle < track.start || cycle >= track.end) return null;
    let windowCycles = 0;
    if (cycle >= track.exactEnd) {
      // A window's sums are drawn from the bottom up, so the height picks one.
      const begin = cycle - (cycle - track.exactEnd) % this.kernel.timeline.window;
      windowCycles = Math.min(this.kernel.timeline.window, track.end - begin);
      cycle = begin + windowCycles * Math.min(1 - lane % 1, 0.999);
    }
    const index = track.indexAt(cycle);
    return {track, index, windowCycles, line: this.kernel.lines[track.line(index)]};
  }

  showTip(hit, at) {
    const tip = byId('tip');
    tip.hidden = !hit;
    if (!hit) return;
    const {track, index, windowCycles, line} = hit;
    const activity = this.kernel.activities[track.activity(index)];
    const cycles = track.begins[index + 1] - track.begins[index];
    const when = windowCycles > 0 ? `${percent(cycles / windowCycles)} of these ${whole(windowCycles)} cycles, longest at` :
                              `${whole(cycles)} cycle${cycles === 1 ? '' : 's'} from ${whole(track.begins[index])}, at`;
    tip.replaceChildren(
        element('div', '', swatch(activity), element('b', '', activity), ` in wave ${track.wave}`),
        element('div', 'quiet', `${when} ${this.kernel.placeName(line.row)}`),
        element('code', '', this.kernel.statement(line.row)));
    const box = this.canvas.getBoundingClientRect();
    tip.style.left = `${clamp(box.left + at.offsetX + 14, 0, innerWidth - 360)}px`;
    tip.style.top = `${box.top + at.offsetY - tip.offsetHeight - 10}px`;
  }

  draw() {
    const context = prepareCanvas(this.canvas);
    const scale = this.cyclesPerPixel();
    this.x = (cycle) => GUTTER + (clamp(cycle, this.from, this.from + this.span) - this.from) / scale;
    context.font = '10px system-ui, sans-serif';
    context.textBaseline = 'middle';
    this.drawAxes(context);
    this.tracks.forEach((track, lane) => {
      const top = AXIS + lane * this.pitch;
      const end = Math.min(track.exactEnd, this.from + this.span);
      const [first, last] = [track.indexAt(this.from), Math.min(track.indexAt(end), track.exact - 1)];
      const isDense = last - first > this.span / scale / 2;
      if (isDense) this.drawShares(context, track, top, track.start, track.exactEnd, COLUMN * scale);
      else this.drawSlices(context, track, top, first, last);
      const windowCycles = this.kernel.timeline.window;
      this.drawShares(context, track, top, track.exactEnd, track.end, windowCycles * Math.ceil(COLUMN * scale / windowCycles));
      this.markChosen(context, track, top, first, last);
    });
    if (this.cursor) this.ringCursor(context);
  }

  drawAxes(context) {
    const least = 90 * this.cyclesPerPixel();
    const power = Math.max(1, 10 ** Math.floor(Math.log10(least)));
    const step = power * [1, 2, 5, 10].find((multiple) => power * multiple >= least);
    context.fillStyle = themeColour('quiet');
    for (let cycle = Math.ceil(this.from / step) * step; cycle < this.from + this.span; cycle += step) {
      context.fillRect(Math.round(this.x(cycle)), 3, 1, AXIS - 4);
      const [label, left] = [whole(cycle), this.x(cycle) + 4];
      if (left + context.measureText(label).width < this.canvas.clientWidth) context.fillText(label, left, 8);
    }
    this.tracks.forEach((track, lane) => {
      if (lane % Math.ceil(12 / this.pitch) === 0) context.fillText(`wave ${track.wave}`, 0, AXIS + (lane + 0.5) * this.pitch, GUTTER - 4);
    });
  }

  drawSlices(context, track, top, first, last) {
    for (let index = first; index <= last; ++index) {
      const left = this.x(track.begins[index]);
      const width = this.x(track.begins[index + 1]) - left;
      context.fillStyle = this.colours[track.activity(index)];
      context.fillRect(left, top, width > 6 ? width - 1 : width, this.pitch - 1);
      if (width < 36 || this.pitch < 12) continue;
      const label = track.activity(index) === 0 ? this.kernel.statement(this.kernel.lines[track.line(index)].row) :
                                                  this.kernel.activities[track.activity(index)];
      context.fillStyle = '#0b0e14';
      context.fillText(label.slice(0, (width - 6) / 6), left + 3, top + this.pitch / 2, width - 6);
    }
  }

  // In columns of `step` cycles, counted from `start` so that they hold still in a pan.
  drawShares(context, track, top, start, end, step) {
    const sums = new Float64Array(this.colours.length);
    let begin = start + Math.max(0, Math.floor((this.from - start) / step)) * step;
    let index = track.indexAt(begin);
    for (; begin < Math.min(end, this.from + this.span); begin += step) {
      const until = Math.min(begin + step, end);
      for (sums.fill(0); index < track.count; ++index) {
        sums[track.activity(index)] += Math.min(until, track.begins[index + 1]) - Math.max(begin, track.begins[index]);
        if (track.begins[index + 1] > until) break;
      }
      const left = Math.round(this.x(begin));
      let bottom = top + this.pitch - 1;
      sums.forEach((cycles, activity) => {
        if (cycles <= 0) return;
        const height = (this.pitch - 1) * cycles / (until - begin);
        bottom -= height;
        context.fillStyle = this.colours[activity];
        context.fillRect(left, bottom, Math.round(this.x(until)) - left, height);
      });
    }
  }

  ringCursor(context) {
    const {lane, index} = this.cursor;
    const [left, right] = [index, index + 1].map((edge) => this.x(this.tracks[lane].begins[edge]));
    context.strokeStyle = themeColour('text');
    context.lineWidth = 2;
    context.strokeRect(left - 1, AXIS + lane * this.pitch - 1, right - left + 2, this.pitch + 1);
  }

  markChosen(context, track, top, first, last) {
    const thickness = Math.min(2, this.pitch / 6);
    context.fillStyle = themeColour('text');
    for (let index = first, drawn = 0; index <= last; ++index) {
      if (track.line(index) !== this.chosen) continue;
      const [left, right] = [this.x(track.begins[index]), this.x(track.begins[index + 1])];
      if (right <= drawn || right === left) continue;
      drawn = Math.max(right, left + 1);
      context.fillRect(left, top + this.pitch - 1 - thickness, drawn - left, thickness);
    }
  }
}
