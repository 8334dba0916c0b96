// Small parts that the views share. Text enters the page only through `element`, which never parses it.
/* exported byId, element, whole, signed, counted, percent, sentence, fileName, clamp, addTo, withCode, themeColour, colourOf, swatch,
   stack, prepareCanvas, oncePerFrame */
'use strict';

const byId = (id) => document.getElementById(id);
const wholeNumbers = new Intl.NumberFormat('en-US', {maximumFractionDigits: 0});
const whole = (number) => wholeNumbers.format(number);
const signed = (number, format = whole) => `${number > 0 ? '+' : number < 0 ? '−' : ''}${format(Math.abs(number))}`;
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? '' : 's'}`;
const percent = (share) => share > 0 && share < 0.0005 ? '<0.1%' : `${(100 * share).toFixed(1)}%`;
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
const fileName = (path) => path.replace(/.*[/\\]/s, '');
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const themeColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

function addTo(map, key, value) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(value);
}

// Children that are null, false or empty are left out.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

// The children for a sentence that has commands between backquotes.
const withCode = (text) => text.split('`').map((part, index) => index % 2 === 1 ? element('code', 'unbroken', part) : part);

// Counters are warm, busy pipes blue, dependencies teal and control grey. Each reads on light and on dark.
const COLOURS = {
  'issue': '#4caf72',
  'vmcnt': '#e8593f', 'loadcnt': '#e8593f', 'samplecnt': '#f08a6c', 'bvhcnt': '#b9432e',
  'vscnt': '#f0932b', 'storecnt': '#f0932b', 'expcnt': '#c98a52', 'xcnt': '#d9a680',
  'lgkmcnt': '#a565d9', 'dscnt': '#a565d9', 'kmcnt': '#e066ad', 'asynccnt': '#c94f6d', 'tensorcnt': '#9e3d5c',
  'counter-full': '#a8322d', 'barrier': '#e6bd35',
  'wait-alu': '#1f9e9a', 'valu-dependency': '#35bdb2', 'salu-dependency': '#7fd1c7', 'valu-to-scalar': '#23807d',
  'valu-to-memory': '#5fa39b', 'memory-source': '#a3a847',
  'valu-busy': '#62aef0', 'trans-busy': '#9ccaf5', 'matrix-busy': '#3572d9', 'lds-busy': '#8087e8',
  'memory-busy': '#2b8fb8', 'vgpr-bank': '#4f63b8',
  'arbitration': '#9aa5b5', 'pipeline': '#b8b2a7', 'branch': '#6b7689', 'nop': '#96786a', 'sleep': '#7d7391',
};
const colourOf = (activity) => COLOURS[activity] || '#888888';

function swatch(activity) {
  const made = element('span', 'swatch');
  made.style.background = colourOf(activity);
  return made;
}

// A bar of [activity, cycles] parts, which is full at `total` cycles.
function stack(parts, total) {
  return parts.map(([activity, cycles]) => {
    const part = element('span');
    part.style.background = colourOf(activity);
    part.style.width = `${100 * cycles / total}%`;
    part.title = `${activity}: ${whole(cycles)} cycles`;
    return part;
  });
}

// Clears it, and returns a context that draws in CSS pixels at the screen's resolution.
function prepareCanvas(canvas) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const context = canvas.getContext('2d');
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

function oncePerFrame(work) {
  let requested = false;
  return () => {
    if (requested) return;
    requested = true;
    requestAnimationFrame(() => {
      requested = false;
      work();
    });
  };
}
