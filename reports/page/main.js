// Joins the views: a row that is chosen in one is shown in all.
/* global byId, Kernel, Owners, Address, addressOf, ListingView, ListingMap, TimelineView, Search, offerKernels, firstKernel, offerLayout,
   offerThemes, unfoldTimeline, showHeader, showPanels, showSelection */

class Report {
  constructor(data) {
    this.data = data;
    this.owners = new Owners(data);
    this.address = new Address(data, () => this.followAddress());
    const choose = (row, how) => this.go(this.kernel.index, row, how);
    this.listing = new ListingView(choose);
    this.map = new ListingMap(this.listing);
    this.timeline = new TimelineView(choose);
    this.search = new Search(data, this.owners, (kernel, row) => this.go(kernel, row));
    offerKernels(data, (kernel) => this.go(kernel, null));
    offerThemes(() => this.draw());
    offerLayout();
    this.followAddress();
    new ResizeObserver(() => this.draw()).observe(byId('scroller'));
    document.addEventListener('click', (event) => this.followLink(event));
  }

  // Links are followed here, since the browser ignores one to the line that is already chosen, even if it is out of sight.
  followLink(event) {
    const link = event.target.closest('a');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (link.dataset.loop) {
      unfoldTimeline();
      this.timeline.showIteration(this.kernel.loops[link.dataset.loop]);
    }
    this.go(...this.address.placeIn(link.hash));
  }

  followAddress() {
    const [kernel, row] = this.address.placeIn(location.hash);
    this.show(kernel === null ? firstKernel(this.data) : kernel, row);
  }

  go(kernel, row, {isStep = false} = {}) {
    this.show(kernel, row);
    this.address.record(addressOf(this.kernel.index, this.listing.chosen), isStep);
  }

  // A row of another kernel is shown under that one. `wanted` is null for the kernel's default.
  show(asked, wanted) {
    const index = wanted === null ? asked : this.owners.of(asked, wanted);
    if (!this.kernel || this.kernel.index !== index) this.showKernel(index);
    const row = wanted === null ? this.kernel.firstRow() : wanted;
    this.listing.choose(row);
    this.timeline.choose(row);
    showSelection(this.kernel, row, this.owners.has(index, row));
  }

  showKernel(index) {
    const data = this.data.kernels[index];
    this.kernel = new Kernel(index, data, this.data.listings[data.listing]);
    byId('kernels').selectedIndex = index;
    showHeader(this.kernel, this.data);
    showPanels(this.kernel, this.data.verdict);
    for (const view of [this.timeline, this.listing, this.search]) view.show(this.kernel);
    this.draw();
  }

  draw() {
    this.listing.scroller.draw();
    this.map.draw();
    this.timeline.redraw();
  }
}

new Report(JSON.parse(byId('data').textContent));
