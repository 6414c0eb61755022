// Each thread's time by library, and who sends to whom.
const LABELS = 124;

function writeLaneLabel(pen, colour, label, place, height) {
    pen.fillStyle = colour('--dim');
    if (place % Math.ceil(16 / height) === 0)
        writeFitting(pen, label.split(' and ')[0], 0,
                     place * height + Math.max(0.8 * height, 12) / 2, LABELS - 10);
}

function threadBars() {
    const lanes = data.threads;
    if (lanes.length < 2)
        return null;
    const height = Math.max(2, Math.min(data.matrix ? 64 : 30, Math.floor(420 / lanes.length)));
    const longest =
        Math.max(...lanes.map(lane => lane.slice(1).reduce((sum, value) => sum + value))) || 1;
    const canvas =
        drawing('Time by library in each thread', () => height * lanes.length + 12,
                (pen, width, colour) => lanes.forEach(([label, ...values], place) => {
                    writeLaneLabel(pen, colour, label, place, height);
                    let x = LABELS;
                    values.forEach((value, library) => {
                        const wide = (width - LABELS) * value / longest;
                        pen.fillStyle = colour(series(library));
                        pen.fillRect(x, place * height, wide, height - Math.floor(height / 5));
                        x += wide;
                    });
                }));
    explain(canvas,
            (x, y) =>
                lanes[Math.floor(y / height)]
                    ?.map((value, place) =>
                              place ? value && `${data.libraries[place - 1].name}: ${amount(value)}`
                                    : value)
                    .filter(Boolean)
                    .join('\n'));
    return section('ranks', data.summary.processes > 1 ? 'Ranks' : 'Threads',
                   'Each one by library, in the colours above.', null, canvas);
}

function matrix() {
    if (!data.matrix)
        return null;
    const {ranks, each, cells} = data.matrix, side = Math.ceil(ranks / each), MARGIN = 34;
    const largest = cells.reduce((most, cell) => Math.max(most, cell[3]), 1);
    const name = place =>
        each > 1 ? `ranks ${place * each} to ${Math.min(ranks, (place + 1) * each) - 1}`
                 : `rank ${place}`;
    let size = 1;
    const canvas = drawing(
        'Bytes sent between ranks',
        width => MARGIN + side * (size = Math.min(64, (Math.min(width, 460) - MARGIN) / side)),
        (pen, width, colour) => {
            const gap = size > 10 ? 2 : 0;
            pen.fillStyle = colour('--hover');
            pen.fillRect(MARGIN, MARGIN, side * size - gap, side * size - gap);
            pen.fillStyle = colour('--accent');
            for (const [from, to, , sent] of cells) {
                pen.globalAlpha = 0.15 + 0.85 * Math.sqrt(sent / largest);
                pen.fillRect(MARGIN + to * size, MARGIN + from * size, size - gap, size - gap);
            }
            pen.globalAlpha = 1;
            pen.fillStyle = colour('--dim');
            pen.textAlign = 'center';
            for (let place = 0; place < side; place += Math.ceil(36 / size)) {
                pen.fillText(place * each, MARGIN + (place + 0.5) * size, MARGIN - 12);
                pen.fillText(place * each, MARGIN / 2 - 2, MARGIN + (place + 0.5) * size);
            }
        });
    explain(canvas, (x, y) => {
        const cell = cells.find(([from, to]) => from === Math.floor((y - MARGIN) / size) &&
                                                to === Math.floor((x - MARGIN) / size));
        return cell &&
               `${name(cell[0])} → ${name(cell[1])}\n${count(cell[2])} messages, ${bytes(cell[3])}`;
    });
    return section('messages', 'Messages', `From row to column; up to ${bytes(largest)}.`, null,
                   canvas);
}
