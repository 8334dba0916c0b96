// Lets the reader fold and resize the parts of the page.
/* global byId, clamp */
/* exported offerLayout */

function offerFolding(button) {
  button.addEventListener('click', () => {
    const part = byId(button.getAttribute('aria-controls'));
    part.hidden = !part.hidden;
    button.setAttribute('aria-expanded', !part.hidden);
  });
}

function offerLayout() {
  for (const id of ['fold-aside', 'fold-timeline']) offerFolding(byId(id));
  const [side, splitter] = [byId('side'), byId('splitter')];
  const resize = (width) => side.style.width = `${clamp(width, 200, innerWidth - 300)}px`;
  splitter.addEventListener('pointerdown', (event) => {
    event.preventDefault();
    splitter.setPointerCapture(event.pointerId);
  });
  splitter.addEventListener('pointermove', (event) => splitter.hasPointerCapture(event.pointerId) && resize(innerWidth - event.clientX));
  splitter.addEventListener('keydown', ({key}) => {
    if (key === 'ArrowLeft' || key === 'ArrowRight') resize(side.offsetWidth + (key === 'ArrowLeft' ? 40 : -40));
  });
}
