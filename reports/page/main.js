// Joins the views: a row that is chosen in one is shown in all, and is kept in the page's address.
/* global byId, element, whole, counted, Kernel, findingsOf, addressOf, ListingView, TimelineView, Search, offerLayout,
   showHeader, showPanels, showSelection */

// Browsers refuse an address that changes as fast as a key repeats.
const ADDRESS_DELAY = 150;

class Report {
  constructor(data) {
    this.data = data;
    const choose = (row, how) => this.go(this.kernel.index, row, how);
    this.listing = new ListingView(choose);
    this.timeline = new TimelineView(choose);
    this.search = new Search(choose);
    this.offerKernels();
    this.offerThemes();
    offerLayout();
    this.followAddress();
    addEventListener('hashchange', () => this.followAddress());
    new ResizeObserver(() => this.draw()).observe(byId('listing'));
    document.addEventListener('click', (event) => this.followLink(event));
  }

  offerKernels() {
    const selector = byId('kernels');
    for (const kernel of this.data.kernels) {
      const findings = findingsOf(kernel, this.data.listings[kernel.listing]);
      const errors = findings.filter((finding) => finding.severity === 'error').length;
      const faults = [errors > 0 && counted(errors, 'error'), kernel.stopped && 'unfinished'].filter(Boolean).join(', ');
      selector.append(element('option', '', faults && `⚠ ${faults}: `,
          `${kernel.name} (${kernel.target}): ${whole(kernel.cycles)} cycles`));
    }
    selector.hidden = this.data.kernels.length === 1;
    byId('name').hidden = !selector.hidden;
    selector.addEventListener('change', () => this.go(selector.selectedIndex, null));
  }

  offerThemes() {
    const classes = document.documentElement.classList;
    const system = matchMedia('(prefers-color-scheme: dark)');
    const use = (dark) => {
      classes.toggle('dark', dark);
      this.draw();
    };
    classes.toggle('dark', system.matches);
    system.addEventListener('change', () => use(system.matches));
    byId('theme').addEventListener('click', () => use(!classes.contains('dark')));
  }

  // The browser would do nothing for the line that is chosen, though it may be out of sight.
  followLink(event) {
    const link = event.target.closest('a');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    this.go(...this.placeIn(link.hash));
    if (link.dataset.loop) this.timeline.showIteration(this.kernel.loops[link.dataset.loop]);
  }

  // [kernel, row]. What an address gets wrong is left to the default.
  placeIn(address) {
    const fields = new URLSearchParams(address.slice(1));
    const indexIn = (list, name) => /^\d+$/.test(fields.get(name)) && fields.get(name) < list.length ? Number(fields.get(name)) : null;
    const kernel = indexIn(this.data.kernels, 'kernel') || 0;
    return [kernel, indexIn(this.data.listings[this.data.kernels[kernel].listing].texts, 'row')];
  }

  followAddress() {
    clearTimeout(this.addressTimer);
    this.show(...this.placeIn(location.hash));
  }

  // A step of the keyboard adds nothing to the history.
  go(kernel, row, {isStep = false} = {}) {
    clearTimeout(this.addressTimer);
    this.show(kernel, row);
    const address = addressOf(kernel, this.listing.chosen);
    if (isStep) this.addressTimer = setTimeout(() => history.replaceState(null, '', address), ADDRESS_DELAY);
    else if (address !== location.hash) history.pushState(null, '', address);
  }

  show(index, wanted) {
    if (!this.kernel || this.kernel.index !== index) this.showKernel(index);
    const error = this.kernel.findings.find((finding) => finding.severity === 'error');
    const row = wanted !== null ? wanted : (error || this.kernel.hottest[0] || this.kernel.lines[0] || {row: 0}).row;
    this.listing.choose(row);
    this.timeline.choose(row);
    showSelection(this.kernel, row);
  }

  showKernel(index) {
    const data = this.data.kernels[index];
    this.kernel = new Kernel(index, data, this.data.listings[data.listing]);
    byId('kernels').selectedIndex = index;
    showHeader(this.kernel, this.data.verdict);
    showPanels(this.kernel, this.data.verdict);
    for (const view of [this.timeline, this.listing, this.search]) view.show(this.kernel);
    this.draw();
  }

  draw() {
    this.listing.draw();
    this.listing.drawMap();
    this.timeline.redraw();
  }
}

new Report(JSON.parse(byId('data').textContent));
