// The theme, and the folding and resizing of the page's parts. A reload keeps them.
/* global byId, clamp */
/* exported offerLayout, offerThemes, unfoldTimeline */

// A browser may refuse storage, as in a sandboxed frame. The setting then lasts until the page is left.
function setting(storageName, key) {
  const attempt = (use) => {
    try {
      return use(window[storageName]);
    } catch (refusal) {
      return null;
    }
  };
  return {
    get: () => attempt((storage) => storage.getItem(key)),
    set: (value) => attempt((storage) => value === null ? storage.removeItem(key) : storage.setItem(key, value)),
  };
}

// Another report must not open with its findings folded away, so these hold for one page in one tab.
const layoutSetting = (name) => setting('sessionStorage', `wavecnt ${name} ${location.pathname}`);

// Whoever switches back to the system's theme follows the system again.
function offerThemes(redraw) {
  const {classList} = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)');
  const chosen = setting('localStorage', 'wavecnt theme');
  const follow = () => classList.toggle('dark', chosen.get() ? chosen.get() === 'dark' : system.matches);
  follow();
  system.addEventListener('change', () => {
    follow();
    redraw();
  });
  byId('theme').addEventListener('click', () => {
    const isDark = classList.toggle('dark');
    chosen.set(isDark === system.matches ? null : isDark ? 'dark' : 'light');
    redraw();
  });
}

function offerFolding(button) {
  const part = byId(button.getAttribute('aria-controls'));
  const kept = layoutSetting(button.id);
  const fold = (isFolded) => {
    part.hidden = isFolded;
    button.setAttribute('aria-expanded', !isFolded);
    kept.set(isFolded ? 'folded' : null);
  };
  fold(kept.get() === 'folded');
  button.addEventListener('click', () => fold(!part.hidden));
}

function unfoldTimeline() {
  if (byId('tracks').hidden) byId('fold-timeline').click();
}

function offerLayout() {
  for (const id of ['fold-aside', 'fold-timeline']) offerFolding(byId(id));
  const [side, splitter, kept] = [byId('side'), byId('splitter'), layoutSetting('width')];
  const resize = (width) => {
    side.style.width = `${clamp(width, 200, innerWidth - 300)}px`;
    kept.set(width);
  };
  if (kept.get()) resize(Number(kept.get()));
  splitter.addEventListener('pointerdown', (event) => {
    event.preventDefault();
    splitter.setPointerCapture(event.pointerId);
  });
  splitter.addEventListener('pointermove', (event) => splitter.hasPointerCapture(event.pointerId) && resize(innerWidth - event.clientX));
  splitter.addEventListener('keydown', ({key}) => {
    if (key === 'ArrowLeft' || key === 'ArrowRight') resize(side.offsetWidth + (key === 'ArrowLeft' ? 40 : -40));
  });
}
