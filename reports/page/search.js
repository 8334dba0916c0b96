// The search box. It looks in every kernel, and steps through what it finds.
/* global byId, whole, rowsMatching */
/* exported Search */

class Search {
  // `go` takes a kernel's index and a row.
  constructor(data, owners, go) {
    Object.assign(this, {data, owners, go, input: byId('search')});
    this.input.addEventListener('input', () => this.collect());
    this.input.addEventListener('keydown', (event) => event.key === 'Enter' && this.step(event.shiftKey ? -1 : 1));
    byId('next').addEventListener('click', () => this.step(1));
    byId('previous').addEventListener('click', () => this.step(-1));
  }

  // The order holds while the search itself leads from kernel to kernel.
  show(kernel) {
    this.kernel = kernel.index;
    if (!this.isStepping) this.collect();
  }

  // Places come before text, and of each those in the chosen kernel first.
  collect() {
    const {kernels, listings} = this.data;
    const matches = listings.flatMap((listing, index) => {
      const host = kernels[this.kernel].listing === index ? this.kernel : kernels.findIndex((kernel) => kernel.listing === index);
      if (host < 0) return [];
      const {places, texts} = rowsMatching(listing, this.input.value);
      const match = (isText) => (row) => {
        const kernel = this.owners.of(host, row);
        const isOwn = kernel === this.kernel && this.owners.has(kernel, row);
        return {kernel, row, order: (isText ? 2 : 0) + (isOwn ? 0 : 1)};
      };
      return [...places.map(match(false)), ...texts.map(match(true))];
    });
    this.matches = matches.sort((a, b) => a.order - b.order);
    this.at = null;
    const isEmpty = this.input.value.trim() === '';
    const others = matches.filter(({kernel}) => kernel !== this.kernel).length;
    this.input.classList.toggle('missing', !isEmpty && matches.length === 0);
    byId('matches').textContent = isEmpty ? '' : `${whole(matches.length)} found${others > 0 ? `, ${whole(others)} in other kernels` : ''}`;
  }

  step(direction) {
    const count = this.matches.length;
    if (count === 0) return;
    const lastOfFirstKind = this.matches.filter(({order}) => order === this.matches[0].order).length - 1;
    this.at = this.at !== null ? (this.at + direction + count) % count : direction > 0 ? 0 : lastOfFirstKind;
    byId('matches').textContent = `${whole(this.at + 1)} of ${whole(count)}`;
    this.isStepping = true;
    this.go(this.matches[this.at].kernel, this.matches[this.at].row);
    this.isStepping = false;
  }
}
