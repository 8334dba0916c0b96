// The listing: each row with its figures, and around it the remarks and the other version's lines.
/* global byId, element, whole, signed, counted, percent, fileName, clamp, addTo, colourOf, swatch, stack, loopLink, isFault,
   withCode, Scroller, findingRemark, repairsOf, gapTone */
/* exported ListingView */

const STRONGEST_TINT = 28;  // In percent.

const remarkRow = (tone, ...children) => element('div', `row remark ${tone}`, element('div', 'text', ...children));
const tint = (colour, share) => `color-mix(in srgb, ${colour} ${Math.round(STRONGEST_TINT * share)}%, transparent)`;

class ListingView {
  constructor(choose) {
    const box = byId('listing');
    this.scroller = new Scroller(box, (item) => this.render(this.items[item]));
    box.addEventListener('click', (event) => {
      const row = event.target.closest('[data-row]');
      if (row && !event.target.closest('a') && getSelection().isCollapsed) choose(Number(row.dataset.row));
    });
    box.addEventListener('keydown', (event) => {
      const row = event.altKey || event.ctrlKey || event.metaKey || event.target !== box ? null : this.rowForKey(event.key);
      if (row === null) return;
      event.preventDefault();
      choose(row, {isStep: event.key !== 'Enter'});
    });
  }

  // An item is a row of the listing, or something that stands at one and has a `make` for its element.
  show(kernel) {
    const {scroller} = this;
    const firstInSight = this.kernel && this.kernel.listing === kernel.listing && this.items[scroller.itemAt(scroller.top())];
    Object.assign(this, {kernel, chosen: null, related: [], items: [], itemOf: [], replaced: new Set()});
    const [above, below] = [new Map(), new Map()];
    this.addChanges(above, below);
    this.addRemarks(above, below);
    kernel.listing.texts.forEach((text, row) => {
      for (const make of above.get(row) || []) this.items.push({row, make});
      this.itemOf.push(this.items.length);
      this.items.push({row});
      for (const make of below.get(row) || []) this.items.push({row, make});
    });
    byId('code').classList.toggle('trace', kernel.isTraced);
    const most = kernel.lines.reduce((cycles, line) => Math.max(cycles, line.stalled, line.measured), 0);
    byId('code').style.setProperty('--traced-digits', Math.max(8, signed(most).length));
    byId('number-title').textContent = kernel.listing.numbers.some((number) => typeof number === 'string') ? 'address' : 'line';
    scroller.reset(this.items.length);
    this.isNew = !firstInSight;
    if (firstInSight) scroller.scrollTo(scroller.tops[this.itemOf[firstInSight.row]]);
  }

  addChanges(above, below) {
    const {kernel} = this;
    const {changes = [], findings = []} = kernel.comparison || {};
    const seen = new Set();  // A macro's line may change alike in each use.
    for (const {row, isAbove, before, after, number, note} of changes) {
      const key = JSON.stringify([row, before, after, number]);
      if (seen.has(key)) continue;
      seen.add(key);
      const isMacro = kernel.statement(row).includes('\\');
      if (before && isMacro) addTo(below, row, () => this.versionRow(row, 'removed', kernel.listing.numbers[row], before));
      else if (before) this.replaced.add(row);
      if (after) addTo(isAbove ? above : below, row, () => this.versionRow(row, 'added', number, after, note));
    }
    for (const finding of findings) {
      const title = `new ${finding.severity} at ${finding.where}: ${finding.rule}`;
      addTo(below, finding.row, () => remarkRow(finding.severity, ...findingRemark(kernel, finding, title)));
    }
  }

  addRemarks(above, below) {
    const {kernel} = this;
    const add = (row, tone, title, words) =>
      addTo(below, row, () => remarkRow(tone, element('b', '', title), element('span', 'plain', ...words())));
    for (const loop of kernel.loops) {
      const make = () => remarkRow('note', element('b', '', 'loop ', loopLink(kernel, loop)),
          ` ${loop.cycles.toFixed(1)} cycles per iteration, ${counted(loop.iterations, 'iteration')} in all`);
      above.set(loop.row, [make, ...above.get(loop.row) || []]);
    }
    for (const finding of kernel.listing.findings) {
      addTo(below, finding.row, () => remarkRow(finding.severity, ...findingRemark(kernel, finding)));
    }
    for (const {severity, rule, row, producer, producerNote} of [...kernel.racesFrom.values()].flat()) {
      add(producer, severity, rule, () => [' races with ', kernel.link(row), `: ${producerNote}`]);
    }
    for (const finding of kernel.listing.findings.filter(isFault)) {
      for (const {row, message} of repairsOf(finding).filter((repair) => repair.row !== finding.row)) {
        add(row, 'cure', 'repair', () => [` for the ${finding.rule} at `, kernel.link(finding.row), `: ${message}`]);
      }
    }
    for (const {row, tone, message} of kernel.runRemarks) add(row, tone, 'in this run', () => [` ${message}`]);
    for (const {rows, kind, gain, message} of kernel.advice) {
      // That of a wait or a fence would repeat the finding that stands there.
      if ((kernel.findingsAt.get(rows[0]) || []).some(({severity}) => severity === 'perf')) continue;
      add(rows[0], 'cure', `advice: ${kind}, saves ${gain.toFixed(0)}%`, () => withCode(` ${message}`));
    }
  }

  choose(row) {
    this.chosen = row;
    // What it waited for, and the other instruction of each of its findings.
    this.related = [...(this.kernel.lineAt.get(row) || {awaited: []}).awaited.map(([awaited]) => awaited),
      ...(this.kernel.findingsAt.get(row) || []).map((finding) => finding.producer),
      ...(this.kernel.racesFrom.get(row) || []).map((race) => race.row)].filter((other) => other !== null);
    let end = this.itemOf[row];
    while (end < this.items.length && this.items[end].row === row) ++end;
    if (this.isNew) this.scroller.centre(this.itemOf[row]);
    this.isNew = false;
    this.scroller.reveal(this.itemOf[row], end);
  }

  // Null for a key that does not move.
  rowForKey(key) {
    const last = this.itemOf.length - 1;
    if (key === 'Enter') return [this.kernel.targetOf.get(this.chosen), ...this.related, null].find((row) => row !== undefined);
    const page = Math.max(1, this.scroller.linesInSight() - 1);
    const steps = {ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: last, Home: -last};
    return key in steps ? clamp((this.chosen || 0) + steps[key], 0, last) : null;
  }

  render({row, make}) {
    const made = make ? make() : this.codeRow(row);
    made.dataset.row = row;
    return made;
  }

  codeRow(row) {
    const {kernel} = this;
    const {texts, numbers, origins, originNames} = kernel.listing;
    const line = kernel.lineAt.get(row);
    const target = kernel.targetOf.get(row);
    const comment = texts[row].search(/;|\/\/|$/);
    const code = texts[row].slice(0, comment).trimEnd();
    const text = element('span', 'text', code,
        target !== undefined && element('span', '', ' ', kernel.link(target, `→ ${numbers[target]}`)),
        element('span', 'after', texts[row].slice(code.length, comment), element('span', 'comment', texts[row].slice(comment))));
    const made = element('div', 'row', element('span', 'number', numbers[row] !== null && String(numbers[row])), ...this.cells(line), text,
        origins[row] > 0 && element('span', 'origin', fileName(originNames[origins[row]])));
    text.title = texts[row].trim();
    made.classList.toggle('idle', !line);
    made.classList.toggle('heading', numbers[row] === null);
    made.classList.toggle('chosen', row === this.chosen);
    made.classList.toggle('awaited', this.related.includes(row));
    if (this.replaced.has(row)) made.classList.add('removed');
    else if (line) made.style.background = this.tintOf(line);
    return made;
  }

  tintOf(line) {
    const {isTraced, widestGaps, mostStalled} = this.kernel;
    if (isTraced) return line.gap === 0 ? '' : tint(`var(--${gapTone(line.gap)})`, Math.abs(line.gap / widestGaps[0].gap));
    // Beside the changes, a stall's red would be taken for a line that is removed.
    const hasChanges = this.kernel.comparison && this.kernel.comparison.changes.length > 0;
    return line.stalled === 0 || hasChanges ? '' : tint(colourOf(line.stalls[0][0]), line.stalled / mostStalled);
  }

  // A line of one version only, indented as the row at which it stands.
  versionRow(row, kind, number, statement, note) {
    const [indent] = this.kernel.listing.texts[row].match(/^\s*/);
    return element('div', `row ${kind}`, element('span', 'number', String(number)), ...this.cells(null),
        element('span', 'text', indent, statement, note && element('span', 'comment', `  (${note})`)));
  }

  // Between the number and the text. `line` is null or undefined for a row that has not run.
  cells(line) {
    const cause = element('span', 'cause');
    if (line && line.stalled > 0) {
      const words = element('span', 'words', line.stalls[0][0]);
      if (line.awaited.length > 0) words.append(' ← ', this.kernel.link(line.awaited[0][0]));
      cause.append(swatch(line.stalls[0][0]), words);
      cause.title = words.textContent;
      cause.classList.toggle('quiet', line.stalled < this.kernel.mostStalled / 50);
    }
    const figures = this.kernel.isTraced ? this.gapCells(line) : this.stallCells(line);
    return [element('span', 'count runs', line && whole(line.count)), ...figures, cause];
  }

  gapCells(line) {
    const figures = line ? [whole(line.measured), whole(line.stalled), signed(line.gap)] : ['', '', ''];
    const cells = figures.map((figure) => element('span', 'count traced', figure));
    if (line && line.gap !== 0) cells[2].replaceChildren(element('b', gapTone(line.gap), figures[2]));
    return cells;
  }

  stallCells(line) {
    const [heat, share] = [element('span', 'heat stack'), element('span', 'share')];
    if (!line || line.stalled === 0) return [heat, share];
    heat.append(...stack(line.stalls, this.kernel.mostStalled));
    share.append(percent(this.kernel.share(line.stalled)));
    share.classList.toggle('quiet', line.stalled < this.kernel.mostStalled / 50);
    return [heat, share];
  }
}
