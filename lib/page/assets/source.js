// The source around the call sites, shaded by cost.
function sourceView() {
    if (!data.sources.length)
        return null;
    const weight = mark => timed ? mark.inclusive_seconds : mark.calls;
    const cost = marks => marks.reduce((most, mark) => Math.max(most, weight(mark)), 0);
    const costliest =
        data.sources.reduce((most, file) => file.lines.reduce(
                                (high, line) => Math.max(high, cost(line.slice(2))), most),
                            0) ||
        1;
    const trouble = make('p.warning'), body = make('tbody'), scroller = make('div.scroll');
    const choice = make('select', {ariaLabel: 'Source file', onchange: () => fill()},
                        data.sources.map(file => make('option', null, file.name)));

    function describe(mark) {
        const spread = mark.across_processes?.[timed ? 'inclusive_seconds' : 'calls'];
        return `${mark.inlined ? 'in ' : ''}${mark.name}: ${count(mark.calls)} calls${
                   timed ? `, ${seconds(mark.inclusive_seconds)}` : ''}` +
               (spread ? `\nfrom ${amount(spread.min)} (rank ${spread.min_rank}) to ${
                             amount(spread.max)} (rank ${spread.max_rank})`
                       : '');
    }

    function tableRow([line, text, ...marks]) {
        const [mark] = [...marks].sort((one, other) => weight(other) - weight(one));
        const moved = marks.reduce(
            (sum, each) => sum + (each.bytes_sent || 0) + (each.bytes_received || 0), 0);
        const shade =
            mark &&
            {background: `rgb(var(--heat) / ${0.05 + 0.4 * Math.sqrt(weight(mark) / costliest)})`};
        const row = make('tr', {style: shade, cost: cost(marks)},
                         make('td', null, mark ? count(mark.calls) : ''),
                         make('td', null, mark && timed ? seconds(weight(mark)) : ''),
                         make('td', null, moved ? bytes(moved) : ''), make('td.dim', null, line),
                         make('td.text', null, text || (mark ? mark.name : '')));
        return mark ? explain(row, () => marks.map(describe).join('\n')) : row;
    }

    function fill() {
        const file = data.sources[choice.selectedIndex];
        trouble.hidden = !file.trouble;
        trouble.textContent = file.trouble;
        body.replaceChildren(...file.lines.flatMap(
            (line, place) => place && line[0] > file.lines[place - 1][0] + 1
                                 ? [make('tr.gap', null, make('td', {colSpan: 5})), tableRow(line)]
                                 : [tableRow(line)]));
        const top = [...body.children].reduce((best, row) => row.cost > best.cost ? row : best);
        requestAnimationFrame(
            () => { scroller.scrollTop = top.offsetTop - scroller.clientHeight / 2; });
    }

    fill();
    const titles = [
        'calls', timed ? 'total' : '',
        data.functions.some(row => 'bytes_sent' in row) ? 'bytes' : '', 'line', ''
    ];
    scroller.append(make(
        'table.code', null,
        make('thead', null, make('tr', null, titles.map(title => make('th', null, title)))), body));
    return section('source', 'Source',
                   'The lines that make measured calls, the costliest shaded most.', choice,
                   trouble, scroller);
}
