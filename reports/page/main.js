// Joins the views: a row that is chosen in one is shown in all.
/* global byId, element, whole, Kernel, ListingView, TimelineView, showSummary, showSelection */

class Report {
  constructor(data) {
    this.data = data;
    this.listing = new ListingView((row) => this.choose(row));
    this.timeline = new TimelineView((row) => this.choose(row));
    this.offerKernels();
    this.offerThemes();
    this.showKernel(0);
    new ResizeObserver(() => this.draw()).observe(byId('listing'));
    document.addEventListener('click', (event) => {
      const link = event.target.closest('a[data-goto]');
      if (!link) return;
      event.preventDefault();
      this.choose(Number(link.dataset.goto));
    });
    byId('search').addEventListener('keydown', ({key, target}) => {
      const row = key === 'Enter' ? this.listing.find(target.value.trim()) : null;
      target.classList.toggle('missing', row === -1);
      if (row !== null && row >= 0) this.choose(row);
    });
  }

  offerKernels() {
    const selector = byId('kernels');
    for (const {name, target, cycles} of this.data.kernels) {
      selector.append(element('option', '', `${name} (${target}): ${whole(cycles)} cycles`));
    }
    selector.hidden = this.data.kernels.length === 1;
    byId('name').hidden = !selector.hidden;
    selector.addEventListener('change', () => this.showKernel(selector.selectedIndex));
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

  showKernel(index) {
    const data = this.data.kernels[index];
    this.kernel = new Kernel(data, this.data.listings[data.listing]);
    showSummary(this.kernel);
    this.timeline.show(this.kernel);
    this.listing.show(this.kernel);
    this.draw();
    const error = this.kernel.findings.find((finding) => finding.severity === 'error');
    const first = error || this.kernel.hottest[0] || this.kernel.lines[0];
    if (first) this.choose(first.row);
  }

  choose(row) {
    this.listing.choose(row);
    this.timeline.choose(row);
    showSelection(this.kernel, row);
  }

  draw() {
    this.listing.draw();
    this.listing.drawMap();
    this.timeline.redraw();
  }
}

new Report(JSON.parse(byId('data').textContent));
