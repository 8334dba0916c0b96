// The listing. Only the rows in sight are in the document, so its length costs nothing.
/* global byId, element, whole, percent, clamp, themeColour, colourOf, swatch, stack, prepareCanvas, loopLink */
/* exported ListingView */

const ROW_HEIGHT = 20;
const TALLEST = 8e6;  // Browsers limit an element's height. Past this, a pixel of scrolling moves further.

class ListingView {
  constructor(choose) {
    this.box = byId('listing');
    this.map = byId('map');
    this.box.addEventListener('scroll', () => this.draw());
    this.box.addEventListener('click', (event) => {
      const row = event.target.closest('[data-row]');
      if (row && !event.target.closest('a') && getSelection().isCollapsed) choose(Number(row.dataset.row));
    });
    this.box.addEventListener('keydown', (event) => {
      const row = event.altKey || event.ctrlKey || event.metaKey || event.target !== this.box ? null : this.rowForKey(event.key);
      if (row === null) return;
      event.preventDefault();
      choose(row, {isStep: event.key !== 'Enter'});
    });
    this.map.addEventListener('click', (event) => this.centre(event.offsetY / this.mapPitch()));
  }

  // An item is a row of the listing, a loop's summary above one, or below one a finding or the other side of a race.
  show(kernel) {
    this.kernel = kernel;
    this.chosen = null;
    this.related = [];
    this.items = [];
    this.itemOf = [];
    const loopAt = new Map(kernel.loops.map((loop) => [loop.row, loop]));
    kernel.listing.texts.forEach((text, row) => {
      if (loopAt.has(row)) this.items.push({row, loop: loopAt.get(row)});
      this.itemOf.push(this.items.length);
      this.items.push({row});
      for (const finding of kernel.findingsAt.get(row) || []) this.items.push({row, finding});
      for (const race of kernel.racesFrom.get(row) || []) this.items.push({row, race});
    });
    this.height = Math.min(this.items.length * ROW_HEIGHT, TALLEST);
    byId('spacer').style.height = `${this.height}px`;
    for (const id of ['measured-title', 'simulated-title']) byId(id).hidden = kernel.measuredCycles === null;
    byId('number-title').textContent = kernel.listing.numbers.some((number) => typeof number === 'string') ? 'address' : 'line';
  }

  // How many pixels the rows move for one of scrolling.
  gearing() {
    const sight = this.box.clientHeight;
    return this.height > sight ? (this.items.length * ROW_HEIGHT - sight) / (this.height - sight) : 1;
  }

  centre(item) {
    this.box.scrollTop = ((item + 0.5) * ROW_HEIGHT - this.box.clientHeight / 2) / this.gearing();
    this.draw();
  }

  choose(row) {
    this.chosen = row;
    // What it waited for, and the other instruction of each of its findings.
    this.related = [...(this.kernel.lineAt.get(row) || {awaited: []}).awaited.map(([awaited]) => awaited),
      ...(this.kernel.findingsAt.get(row) || []).map((finding) => finding.producer),
      ...(this.kernel.racesFrom.get(row) || []).map((race) => race.row)].filter((other) => other !== null);
    const offset = this.itemOf[row] * ROW_HEIGHT - this.box.scrollTop * this.gearing();
    const beyond = offset < 0 ? offset : Math.max(0, offset + ROW_HEIGHT - this.box.clientHeight);
    if (Math.abs(beyond) > 3 * ROW_HEIGHT) return this.centre(this.itemOf[row]);
    this.box.scrollTop += beyond / this.gearing();
    this.draw();
  }

  // Null for a key that does not move.
  rowForKey(key) {
    const last = this.itemOf.length - 1;
    if (key === 'Enter') return [this.kernel.targetOf.get(this.chosen), ...this.related, null].find((row) => row !== undefined);
    const page = Math.max(1, Math.floor(this.box.clientHeight / ROW_HEIGHT) - 1);
    const steps = {ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: last, Home: -last};
    return key in steps ? clamp((this.chosen || 0) + steps[key], 0, last) : null;
  }

  draw() {
    const top = Math.max(0, this.box.scrollTop) * this.gearing();
    const first = Math.floor(top / ROW_HEIGHT);
    const items = this.items.slice(first, first + Math.ceil(this.box.clientHeight / ROW_HEIGHT) + 1);
    const rows = items.map((item) => item.loop || item.finding || item.race ? this.remark(item) : this.codeRow(item.row));
    rows[0].style.marginTop = `${first * ROW_HEIGHT - top}px`;
    byId('rows').style.height = `${Math.min(this.box.clientHeight, this.height)}px`;
    for (const link of rows.flatMap((row) => [...row.querySelectorAll('a')])) link.tabIndex = -1;  // Rows come and go.
    byId('rows').replaceChildren(...rows);
  }

  codeRow(row) {
    const {texts, numbers, origins, originNames} = this.kernel.listing;
    const line = this.kernel.lineAt.get(row);
    const target = this.kernel.targetOf.get(row);
    const comment = texts[row].search(/;|\/\/|$/);
    const code = texts[row].slice(0, comment).trimEnd();
    const text = element('span', 'text', code,
        target !== undefined && element('span', '', ' ', this.kernel.link(target, `→ ${numbers[target]}`)),
        texts[row].slice(code.length, comment), element('span', 'comment', texts[row].slice(comment)));
    const made = element('div', 'row',
        element('span', 'number', numbers[row] !== null && String(numbers[row])),
        element('span', 'count runs', line && whole(line.count)),
        ...this.measuredCells(line), ...this.stallCells(line), text,
        origins[row] > 0 && element('span', 'origin', originNames[origins[row]].replace(/.*[/\\]/s, '')));
    text.title = texts[row].trim();
    made.dataset.row = row;
    made.classList.toggle('idle', !line);
    made.classList.toggle('heading', numbers[row] === null);
    made.classList.toggle('chosen', row === this.chosen);
    made.classList.toggle('awaited', this.related.includes(row));
    if (line && line.stalled > 0) {
      const strength = Math.round(28 * line.stalled / this.kernel.mostStalled);
      made.style.background = `color-mix(in srgb, ${colourOf(line.stalls[0][0])} ${strength}%, transparent)`;
    }
    return made;
  }

  measuredCells(line) {
    if (this.kernel.measuredCycles === null) return [];
    return [line && line.measured, line && line.stalled].map((cycles) => element('span', 'count', cycles > 0 && whole(cycles)));
  }

  stallCells(line) {
    const cells = [element('span', 'heat stack'), element('span', 'share'), element('span', 'cause')];
    if (!line || line.stalled === 0) return cells;
    const [heat, share, cause] = cells;
    heat.append(...stack(line.stalls, this.kernel.mostStalled));
    share.append(percent(this.kernel.share(line.stalled)));
    const words = element('span', 'words', line.stalls[0][0]);
    if (line.awaited.length > 0) words.append(' ← ', this.kernel.link(line.awaited[0][0]));
    cause.append(swatch(line.stalls[0][0]), words);
    cause.title = words.textContent;
    for (const cell of cells) cell.classList.toggle('quiet', line.stalled < this.kernel.mostStalled / 50);
    return cells;
  }

  remark({row, loop, finding, race}) {
    const {kernel} = this;
    const text = element('span', 'text');
    if (loop) {
      text.append(element('b', '', 'loop ', loopLink(kernel, loop)),
          `  ${loop.cycles.toFixed(1)} cycles per iteration, ${whole(loop.iterations)} iterations in all`);
    } else if (race) {
      text.append(element('b', '', race.rule), '  races with ', kernel.link(race.row), `: ${race.producerNote}`);
    } else {
      text.append(element('b', '', `${finding.severity}: ${finding.rule}`), `  ${finding.message}  `);
      if (finding.producer !== null) text.append(kernel.link(finding.producer));
    }
    const made = element('div', `row remark ${loop ? 'note' : (finding || race).severity}`, text);
    made.dataset.row = row;
    return made;
  }

  mapPitch() {
    return Math.min(ROW_HEIGHT, this.map.clientHeight / this.items.length);
  }

  // The whole listing in one strip: stalls on the left, findings on the right.
  drawMap() {
    const context = prepareCanvas(this.map);
    const top = (row) => clamp((this.itemOf[row] + 0.5) * this.mapPitch(), 0, this.map.clientHeight - 3);
    for (const line of this.kernel.hottest.slice(0, 2000).reverse()) {
      context.fillStyle = colourOf(line.stalls[0][0]);
      context.fillRect(0, top(line.row), 1 + 15 * Math.sqrt(line.stalled / this.kernel.mostStalled), 3);
    }
    for (const severity of ['perf', 'note', 'warning', 'error']) {
      context.fillStyle = themeColour(severity);
      for (const finding of this.kernel.findings) {
        if (finding.severity === severity) context.fillRect(18, top(finding.row), 4, 3);
      }
    }
  }
}
