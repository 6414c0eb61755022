// The flame graph and the call tree.
const nodes = data.tree.map(([parent, what, site, calls, total, self, least, most]) => {
    const row = typeof what === 'number' ? data.functions[what] : null;
    return {
        parent,
        name: row ? row.name : what,
        owner: row ? row.owner : 0,
        measured: !!row,
        site,
        calls,
        total,
        self,
        least,
        most,
        weight: timed ? total : calls,
        children: []
    };
});
for (const node of nodes) {
    node.parent = nodes[node.parent];
    node.owner = node.measured || !node.parent ? node.owner : node.parent.owner;
    node.depth = node.parent ? node.parent.depth + 1 : 0;
    node.parent?.children.push(node);
}
for (let i = nodes.length; !timed && --i;)
    nodes[i].parent.weight += nodes[i].weight;

function describeNode(node) {
    return [
        node.name, node.site && `called at ${node.site}`,
        `${amount(node.weight)}, ${percent(node.weight / whole)}`,
        timed && node.measured && `${count(node.calls)} calls, ${seconds(node.self)} in itself`
    ].filter(Boolean)
        .join('\n');
}

function flameGraph() {
    const ROW = 24, NARROWEST = 0.4, DEEPEST = 200;
    let focus = nodes[0], boxes = [];
    const reset = make('button.plain', {hidden: true, onclick: () => zoom(nodes[0])}, 'Show all');

    function layOut(width) {
        const above = [];
        for (let node = focus; node && above.length < 8; node = node.parent)
            above.unshift(node);
        boxes = above.map((node, level) => ({node, level, x: 0, width, faint: node !== focus}));
        for (let i = boxes.length - 1; i < boxes.length; i++) {
            let x = boxes[i].x;
            for (const node of boxes[i].level < DEEPEST ? boxes[i].node.children : []) {
                const wide = width * node.weight / (focus.weight || 1);
                if (wide >= NARROWEST)
                    boxes.push({node, level: boxes[i].level + 1, x, width: wide});
                x += wide;
            }
        }
        return ROW * (boxes[boxes.length - 1].level + 1);
    }

    const canvas = drawing(
        'Flame graph; the call tree below has the same figures', layOut, (pen, width, colour) => {
            for (const box of boxes) {
                pen.globalAlpha = box.faint || (!box.node.measured && box.node.owner) ? 0.6 : 1;
                pen.fillStyle = colour(series(box.node.owner));
                pen.beginPath();
                pen.roundRect(box.x, box.level * ROW, Math.max(box.width - 1.5, 0.6), ROW - 2,
                              box.width > 8 ? 4 : 0);
                pen.fill();
                pen.globalAlpha = 1;
                pen.fillStyle = colour('--ink');
                writeFitting(pen, box.node.name, box.x + 6, box.level * ROW + ROW / 2 - 0.5,
                             box.width - 12);
            }
        });
    const at = (x, y) =>
        boxes.find(box => box.level === Math.floor(y / ROW) && x >= box.x && x < box.x + box.width)
            ?.node;

    function zoom(node) {
        focus = node || focus;
        reset.hidden = focus === nodes[0];
        canvas.redraw();
    }

    canvas.className = 'pointer';
    canvas.onclick = event => zoom(at(event.offsetX, event.offsetY));
    explain(canvas, (x, y) => at(x, y) && describeNode(at(x, y)));
    return section('flame', 'Flame graph',
                   'Each call stands under its caller, as wide as its share. Click to zoom.', reset,
                   make('div.scroll', null, canvas));
}

function callTree() {
    const FEW = 12, MANY = 200, body = make('tbody'),
          ranked = timed && nodes.some(node => node.most !== undefined);
    for (const node of nodes) {
        node.children.sort((one, other) => other.weight - one.weight);
        const weighty = node.children.filter(child => child.weight >= 0.005 * whole).length;
        const worth =
            node.children.length <= weighty + 4 ? FEW : Math.min(Math.max(weighty, 1), FEW);
        node.shown = !node.parent || (node.weight >= 0.1 * whole && node.depth < 12) ? worth : 0;
    }

    function show(node, shown) {
        node.shown = shown;
        fill();
        body.querySelector(`[name="${nodes.indexOf(node)}"]`)?.focus();
    }

    const indent = depth => ({style: {paddingLeft: `${Math.min(depth - 1, 30) * 18}px`}});

    function tableRow(node, place) {
        const twist = make('button.twist', {
            name: place,
            disabled: !node.children.length,
            ariaExpanded: !!node.shown,
            ariaLabel: node.name,
            onclick: () => show(node, node.shown ? 0 : FEW)
        },
                           !node.children.length ? ''
                           : node.shown          ? '▾'
                                                 : '▸');
        const cell = text => make('td', null, text);
        return make(
            'tr', null,
            make('td.name', {...indent(node.depth), title: node.name}, twist,
                 node.measured && dot(node.owner), node.name),
            make('td.left.dim', null, node.site), cell(node.measured ? count(node.calls) : ''),
            timed ? [cell(node.measured ? seconds(node.self) : ''), cell(seconds(node.total))] : [],
            ranked &&
                make('td.dim', null,
                     node.most === undefined ? ''
                                             : `${seconds(node.least)} to ${seconds(node.most)}`),
            cell([percent(node.weight / whole), meter(node.owner, 0, node.weight / whole)]));
    }

    function addRows(rows, parent) {
        for (const node of parent.children.slice(0, parent.shown)) {
            rows.push(tableRow(node, node.children.length ? nodes.indexOf(node) : ''));
            addRows(rows, node);
        }
        const rest = parent.children.length - parent.shown;
        if (parent.shown && rest > 0)
            rows.push(make(
                'tr', null,
                make('td.left', {...indent(parent.depth + 2), colSpan: 7},
                     make('button.plain.dim', {onclick: () => show(parent, parent.shown + MANY)},
                          `${count(rest)} more`))));
        return rows;
    }

    const fill = () => body.replaceChildren(...addRows([], nodes[0]));
    const titles =
        ['calls', ...timed ? ['self', 'total'] : [], ...ranked ? ['in one rank'] : [], 'share'];
    fill();
    return section('tree', 'Call tree', '', null,
                   make('div.scroll', null,
                        make('table', null,
                             make('thead', null,
                                  make('tr', null, make('th.left', null, 'Caller and function'),
                                       make('th.left', null, 'called at'),
                                       titles.map(title => make('th', null, title)))),
                             body)));
}
