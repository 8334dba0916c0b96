// Finds text in the listing, or a line by its number or address.
/* global byId, whole */
/* exported Search */

class Search {
  constructor(choose) {
    this.choose = choose;
    this.input = byId('search');
    this.input.addEventListener('input', () => this.collect());
    this.input.addEventListener('keydown', (event) => event.key === 'Enter' && this.step(event.shiftKey ? -1 : 1));
    byId('next').addEventListener('click', () => this.step(1));
    byId('previous').addEventListener('click', () => this.step(-1));
  }

  show(kernel) {
    this.kernel = kernel;
    this.collect();
  }

  // The matches in the chosen kernel come first.
  collect() {
    const query = this.input.value.trim().toLowerCase();
    const {texts, numbers} = this.kernel.listing;
    const rowsWhere = (holds) => query === '' ? [] : [...texts.keys()].filter(holds);
    let rows = rowsWhere((row) => numbers[row] !== null && String(numbers[row]) === query);
    if (rows.length === 0) rows = rowsWhere((row) => texts[row].toLowerCase().includes(query));
    const own = rows.filter((row) => this.kernel.isOwn(row));
    this.matches = [...own, ...rows.filter((row) => !this.kernel.isOwn(row))];
    this.ownCount = own.length;
    this.at = null;
    this.input.classList.toggle('missing', query !== '' && rows.length === 0);
    this.describe(query === '' ? '' : `${whole(rows.length)} found`);
  }

  step(direction) {
    const count = this.matches.length;
    if (count === 0) return;
    const first = direction > 0 ? 0 : (this.ownCount || count) - 1;
    this.at = this.at === null ? first : (this.at + direction + count) % count;
    this.describe(`${whole(this.at + 1)} of ${whole(count)}`);
    this.choose(this.matches[this.at]);
  }

  describe(text) {
    const others = this.matches.length - this.ownCount;
    byId('matches').textContent = others === 0 ? text : `${text}, ${whole(others)} outside this kernel`;
  }
}
