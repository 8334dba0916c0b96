// Keeps the chosen place in the page's address, and so in the browser's history.
/* exported Address */

// Browsers refuse an address that changes as fast as a key repeats.
const ADDRESS_DELAY = 150;

class Address {
  // `follow` is called when the reader goes back or forward, or edits the address.
  constructor(data, follow) {
    this.data = data;
    this.isStepping = false;
    this.pending = null;
    addEventListener('popstate', () => {
      this.dropPending();
      this.isStepping = false;
      follow();
    });
  }

  // [kernel, row]. What an address lacks or gets wrong is null.
  placeIn(address) {
    const {kernels, listings} = this.data;
    const fields = new URLSearchParams(address.slice(1));
    const indexIn = (list, name) => /^\d+$/.test(fields.get(name)) && fields.get(name) < list.length ? Number(fields.get(name)) : null;
    const kernel = indexIn(kernels, 'kernel');
    return [kernel, kernel === null ? null : indexIn(listings[kernels[kernel].listing].texts, 'row')];
  }

  // A run of the keyboard's steps is one entry in the history, so Back returns to where it began.
  record(address, isStep) {
    if (isStep && this.isStepping) {
      this.dropPending();
      this.pending = {address, timer: setTimeout(() => this.writePending(), ADDRESS_DELAY)};
      return;
    }
    this.writePending();
    const hasMoved = address !== location.hash;
    if (hasMoved) history.pushState(null, '', address);
    this.isStepping = isStep && hasMoved;
  }

  writePending() {
    if (this.pending) history.replaceState(null, '', this.pending.address);
    this.dropPending();
  }

  dropPending() {
    if (this.pending) clearTimeout(this.pending.timer);
    this.pending = null;
  }
}
