// The trace. Each lane is a row of steps, each with the function that took most of it: 0 for the
// program's own code, and -1 outside the trace.
function timeline() {
    if (!data.timeline)
        return null;
    const {step, steps, threads} = data.timeline, AXIS = 24;
    const lanes = data.timeline.lanes.map(({label, runs}) => {
        const cells = new Int32Array(steps).fill(-1);
        for (let i = 0, start = 0; i < runs.length; start += runs[i + 1], i += 2)
            cells.fill(runs[i], start, start + runs[i + 1]);
        return {label, cells};
    });
    const height = Math.max(6, Math.min(30, Math.floor(420 / lanes.length)));
    const owner = cell => cell ? data.functions[cell - 1].owner : 0;
    const nameOf = cell => cell ? data.functions[cell - 1].name : data.libraries[0].name;
    let from = 0, to = steps, dragged = null, perPixel = 1;
    const stepAt = x => Math.max(from, Math.min(to, from + (x - LABELS) * perPixel));
    const reset = make('button.plain', {hidden: true, onclick: () => zoom(0, steps)}, 'Show all');

    // A pixel that covers many steps is divided among the libraries, so short calls still show.
    function drawShares(pen, colour, cells, top, tall, width) {
        for (let x = LABELS; x < width; x++) {
            const shares = data.libraries.map(() => 0), first = Math.floor(stepAt(x)),
                  end = Math.max(Math.floor(stepAt(x + 1)), first + 1);
            for (let i = first; i < end; i++)
                if (cells[i] >= 0)
                    shares[owner(cells[i])] += tall / (end - first);
            shares.reduce((y, share, library) => {
                pen.fillStyle = colour(series(library));
                pen.fillRect(x, y, 1, share);
                return y + share;
            }, top);
        }
    }

    function drawNames(pen, colour, cells, top, tall) {
        for (let start = from, end; start < to; start = end) {
            for (end = start + 1; end < to && cells[end] === cells[start];)
                end++;
            const x = LABELS + (start - from) / perPixel, wide = (end - start) / perPixel;
            if (cells[start] <= 0 || wide < 6)
                continue;
            pen.fillStyle = colour('--card');
            pen.fillRect(Math.round(x), top, 1, tall);
            pen.fillStyle = colour('--ink');
            writeFitting(pen, nameOf(cells[start]), x + 5, top + tall / 2,
                         tall >= 14 ? wide - 9 : 0);
        }
    }

    function drawAxis(pen, colour, width) {
        const rough = 130 * perPixel * step, power = 10 ** Math.floor(Math.log10(rough));
        const gap = power * ([1, 2, 5].find(factor => factor * power >= rough) || 10),
              top = lanes.length * height;
        const [unit, scale] = to * step >= 1      ? ['s', 1]
                              : to * step >= 1e-3 ? ['ms', 1e3]
                                                  : ['µs', 1e6];
        pen.fillStyle = colour('--dim');
        for (let time = Math.ceil(from * step / gap) * gap; time <= to * step; time += gap) {
            const x = LABELS + (time / step - from) / perPixel;
            pen.fillRect(Math.round(x), top, 1, 5);
            writeFitting(pen, `${Number((time * scale).toPrecision(9))} ${unit}`, x + 3, top + 14,
                         width - x > 70 ? 120 : 0);
        }
    }

    const canvas = drawing('Timeline', () => lanes.length * height + AXIS, (pen, width, colour) => {
        perPixel = (to - from) / Math.max(width - LABELS, 1);
        lanes.forEach(({label, cells}, place) => {
            const tall = height - Math.ceil(height / 6);
            writeLaneLabel(pen, colour, label, place, height);
            drawShares(pen, colour, cells, place * height, tall, width);
            drawNames(pen, colour, cells, place * height, tall);
        });
        drawAxis(pen, colour, width);
    });
    const band = make('div', {
        hidden: true,
        style: {
            position: 'absolute',
            top: 0,
            bottom: 0,
            background: 'var(--accent)',
            opacity: 0.25,
            pointerEvents: 'none'
        }
    });

    function zoom(first, last) {
        from = Math.max(0, Math.min(Math.floor(first), steps - 20));
        to = Math.min(steps, Math.max(Math.ceil(last), from + 20));
        reset.hidden = to - from === steps;
        canvas.redraw();
    }

    canvas.style.cursor = 'col-resize';
    canvas.onpointerdown = event => { dragged = event.offsetX; };
    canvas.onpointermove = event => {
        band.hidden = dragged === null;
        Object.assign(band.style, {
            left: `${Math.min(dragged, event.offsetX)}px`,
            width: `${Math.abs(event.offsetX - dragged)}px`
        });
    };
    canvas.onpointerup = canvas.onpointerleave = event => {
        if (dragged !== null && Math.abs(event.offsetX - dragged) > 4)
            zoom(stepAt(Math.min(dragged, event.offsetX)),
                 stepAt(Math.max(dragged, event.offsetX)));
        dragged = null;
        band.hidden = true;
    };
    explain(canvas, (x, y) => {
        const cell = x >= LABELS ? lanes[Math.floor(y / height)]?.cells[Math.floor(stepAt(x))] : -1;
        return cell >= 0 && `${nameOf(cell)}\nat ${seconds(stepAt(x) * step)}`;
    });
    const hint = `The innermost call, in steps of ${seconds(step)}${
        threads > lanes.length ? `, in ${lanes.length} of ${count(threads)} threads`
                               : ''}. Drag to zoom.`;
    return section('timeline', 'Timeline', hint, reset,
                   make('div', {style: {position: 'relative'}}, canvas, band));
}
