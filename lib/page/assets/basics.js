// What all parts of the page share. The run's text only ever becomes text nodes.
const data = JSON.parse(document.getElementById('data').textContent);
const timed = data.summary.mode !== 'count';
const whole = (timed ? data.tree[0][4] : data.calls) || 1;

function make(kind, properties, ...children) {
    const [tag, ...classes] = kind.split('.');
    const element = document.createElement(tag);
    const {style, ...others} = properties || {};
    Object.assign(element, others);
    Object.assign(element.style, style);
    element.classList.add(...classes);
    element.append(...children.flat().filter(child => child !== null && child !== false));
    return element;
}

function section(id, title, hint, controls, ...children) {
    const heading =
        make('div.heading', null, make('h2', null, title), make('span.dim', null, hint), controls);
    return make('section', {id}, heading, ...children);
}

function scaled(value, units) {
    let unit = 0;
    for (; Math.abs(value) >= 999.5 && unit + 1 < units.length; unit++)
        value /= 1000;
    return `${Number(value.toPrecision(3))}${units[unit]}`;
}

const seconds = value => value >= 1000 ? `${Math.round(value)} s`
                         : value > 0 ? scaled(value * 1e9, [' ns', ' µs', ' ms', ' s'])
                                     : '0';
const bytes = value => scaled(value, [' B', ' kB', ' MB', ' GB', ' TB', ' PB']);
const number = value => value === null ? '' : scaled(value, ['', ' k', ' M', ' G', ' T']);
const grouping = new Intl.NumberFormat('en-US');
const count = value => grouping.format(value);
const percent = share => share > 0 && share < 0.0005 ? '<0.1%' : `${(100 * share).toFixed(1)}%`;
// In the calling thread. A row of helpers alone has none.
const perCall = row => row.calls ? (row.inclusive_seconds - (row.helper_seconds ?? 0)) /
                                       Math.max(row.calls - (row.untimed_calls ?? 0), 1)
                                 : undefined;
// What sizes things: time, or in count mode calls.
const amount = value => timed ? seconds(value) : `${count(Math.round(value))} calls`;

// Libraries are numbered from 1, after the program's own code.
const series = library => `--series-${library ? 1 + (library - 1) % 7 : 0}`;
const paint = library => `var(${series(library)})`;
const dot = library => make('span.dot', {style: {background: paint(library)}});

function meter(library, from, to, mark) {
    const at = share => `${100 * Math.min(share, 1)}%`;
    return make(
        'span.meter', null,
        make('i', {style: {left: at(from), width: at(to - from), background: paint(library)}}),
        mark === undefined ? null : make('i.mean', {style: {left: at(mark)}}));
}

const tip = make('div', {id: 'tip', hidden: true});

// `describe` gives the text for a place in the element, or nothing.
function explain(element, describe) {
    element.addEventListener('pointermove', event => {
        const text = describe(event.offsetX, event.offsetY);
        tip.hidden = !text;
        tip.textContent = text || '';
        tip.style.left =
            `${Math.max(4, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
        tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 4)}px`;
    });
    element.addEventListener('pointerleave', () => { tip.hidden = true; });
    return element;
}

const drawings = [];

// A canvas as wide as its place. `height` and `draw` are given that width, and run again whenever
// it or the colour scheme changes.
function drawing(label, height, draw) {
    const canvas = make('canvas', {role: 'img', ariaLabel: label});
    canvas.redraw = () => {
        const width = canvas.clientWidth, tall = height(width), styles = getComputedStyle(canvas),
              known = new Map();
        canvas.style.height = `${tall}px`;
        canvas.width = width * devicePixelRatio;
        canvas.height = tall * devicePixelRatio;
        const pen = canvas.getContext('2d');
        pen.scale(devicePixelRatio, devicePixelRatio);
        pen.font = `12px ${styles.fontFamily}`;
        pen.textBaseline = 'middle';
        draw(pen, width,
             name => known.get(name) || known.set(name, styles.getPropertyValue(name)).get(name));
    };
    drawings.push(canvas);
    return canvas;
}

function writeFitting(pen, text, x, y, room) {
    if (room < 18)
        return;
    const width = pen.measureText(text).width;
    pen.fillText(width <= room ? text
                               : `${text.slice(0, Math.max(0, text.length * room / width - 2))}…`,
                 x, y);
}
