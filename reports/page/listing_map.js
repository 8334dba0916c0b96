// The whole listing in one strip: stalls, or a trace's gaps, on the left, and findings and changes on the right.
/* global byId, clamp, themeColour, colourOf, prepareCanvas, gapTone */
/* exported ListingMap */

const WIDEST_PITCH = 20;
const MOST_MARKED_LINES = 2000;

class ListingMap {
  constructor(view) {
    this.view = view;
    this.canvas = byId('map');
    this.canvas.addEventListener('click', ({offsetY}) =>
      view.scroller.centre(clamp(Math.floor(offsetY / this.pitch()), 0, view.items.length - 1)));
  }

  pitch() {
    return Math.min(WIDEST_PITCH, this.canvas.clientHeight / this.view.items.length);
  }

  draw() {
    const {kernel, itemOf} = this.view;
    const context = prepareCanvas(this.canvas);
    const mark = (row, colour, left, width) => {
      context.fillStyle = colour;
      context.fillRect(left, clamp((itemOf[row] + 0.5) * this.pitch(), 0, this.canvas.clientHeight - 3), width, 3);
    };
    const colours = Object.fromEntries(['over', 'under', 'good', 'perf', 'note', 'warning', 'error'].map((name) =>
      [name, themeColour(name)]));
    const lines = kernel.isTraced ? kernel.widestGaps : kernel.hottest;
    const weight = (line) => kernel.isTraced ? Math.abs(line.gap) : line.stalled;
    for (const line of lines.slice(0, MOST_MARKED_LINES).reverse()) {
      const colour = kernel.isTraced ? colours[gapTone(line.gap)] : colourOf(line.stalls[0][0]);
      mark(line.row, colour, 0, 1 + 15 * Math.sqrt(weight(line) / weight(lines[0])));
    }
    const {changes = [], findings = []} = kernel.comparison || {};
    for (const {row} of changes) mark(row, colours.good, 18, 4);
    const placed = [...findings.filter(({row}) => row !== null), ...kernel.findings];
    for (const {row, severity} of placed.reverse()) mark(row, colours[severity], 18, 4);
  }
}
