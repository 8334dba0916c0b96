// Scrolls through many items with only those in sight in the document, so that their number costs nothing.
// An item counts as one line high until it has been drawn and measured.
/* global byId */
/* exported Scroller */

const ROW_HEIGHT = 20;
const MOST_ROUNDS = 4;
const TALLEST = 8e6;  // Browsers limit an element's height. Past this, a pixel of scrolling moves further.

class Scroller {
  // `render` makes the element of an item, given its index.
  constructor(box, render) {
    Object.assign(this, {box, render});
    box.addEventListener('scroll', () => this.draw());
  }

  reset(count) {
    this.heights = new Float64Array(count).fill(ROW_HEIGHT);
    this.tops = new Float64Array(count + 1);
    this.layOut();
  }

  layOut() {
    this.heights.forEach((height, item) => this.tops[item + 1] = this.tops[item] + height);
    this.total = this.tops[this.heights.length];
    this.height = Math.min(this.total, TALLEST);
    byId('spacer').style.height = `${this.height}px`;
  }

  // How many pixels the items move for one of scrolling.
  gearing() {
    const sight = this.box.clientHeight;
    return this.height > sight ? (this.total - sight) / (this.height - sight) : 1;
  }

  top() {
    return Math.max(0, this.box.scrollTop) * this.gearing();
  }

  linesInSight() {
    return Math.floor(this.box.clientHeight / ROW_HEIGHT);
  }

  itemAt(y) {
    let [low, high] = [0, this.heights.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.tops[middle] <= y) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  scrollTo(y) {
    this.box.scrollTop = y / this.gearing();
    this.draw();
  }

  centre(item) {
    this.scrollTo(this.tops[item] - (this.box.clientHeight - ROW_HEIGHT) / 2);
  }

  // Brings the items from `first` to before `end` into sight, or as many as fit.
  reveal(first, end) {
    const beyond = () => {
      const above = this.tops[first] - this.top();
      return Math.min(above, Math.max(0, this.tops[end] - this.top() - this.box.clientHeight));
    };
    if (Math.abs(beyond()) > 3 * ROW_HEIGHT) this.centre(first);
    // Each drawing may find items to be higher than they were taken for.
    for (let round = 0; round < MOST_ROUNDS; ++round) this.scrollTo(this.top() + beyond());
  }

  // It draws again if an item was not as high as it was taken for.
  draw(roundsLeft = MOST_ROUNDS) {
    const top = this.top();
    const [first, last] = [this.itemAt(top), this.itemAt(top + this.box.clientHeight)];
    const rows = Array.from({length: last - first + 1}, (_, index) => this.render(first + index));
    rows[0].style.marginTop = `${this.tops[first] - top}px`;
    byId('rows').style.height = `${Math.min(this.box.clientHeight, this.height)}px`;
    for (const link of rows.flatMap((row) => [...row.querySelectorAll('a')])) link.tabIndex = -1;  // Rows come and go.
    byId('rows').replaceChildren(...rows);
    const heights = rows.map((row) => Math.round(row.getBoundingClientRect().height) || ROW_HEIGHT);
    if (roundsLeft === 0 || heights.every((height, index) => height === this.heights[first + index])) return;
    // An item that grows as it enters from above must not push the others down.
    const growth = top > this.tops[first] ? heights[0] - this.heights[first] : 0;
    this.heights.set(heights, first);
    this.layOut();
    if (growth > 0) this.box.scrollTop = (top + growth) / this.gearing();
    this.draw(roundsLeft - 1);
  }
}
