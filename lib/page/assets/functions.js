// The table of functions, and the filter file that unticking them makes.
function spreadColumn(title, key, member) {
    const measure = timed ? 'exclusive_seconds' : 'calls';
    const cell = row => {
        const spread = row[key][measure], most = spread.max || 1;
        const who = end => member(spread, end);
        return explain(
            meter(row.owner, spread.min / most, spread.max / most, spread.mean / most),
            () => `least ${amount(spread.min)} (${who('min')})\nmean ${amount(spread.mean)} ± ${
                amount(spread.stddev)}\nmost ${amount(spread.max)} (${who('max')})`);
    };
    return {title, value: row => row[key] && row[key][measure].max - row[key][measure].mean, cell};
}

function functionColumns() {
    const plain = (title, value, format) => ({title, value, cell: row => format(value(row))});
    const own = row => timed ? row.exclusive_seconds : row.calls;
    const sample = data.functions[0] || {};
    const extra = (key, format) =>
        Object.keys(sample[key] || {}).map(name => plain(name, row => row[key][name], format));
    const time = (title, value) => timed ? [plain(title, value, seconds)] : [];
    return [
        {
            title: 'Function',
            kind: '.name',
            value: row => row.name,
            cell: row => [dot(row.owner), row.name]
        },
        {...plain('library', row => row.library, String), kind: '.left.dim'},
        plain('calls', row => row.calls, count),
        ...time('per call', perCall),
        ...time('total', row => row.inclusive_seconds),
        ...time('self', row => row.exclusive_seconds),
        plain('sent', row => row.bytes_sent || undefined, bytes),
        plain('received', row => row.bytes_received || undefined, bytes),
        ...extra('exclusive_counters', number),
        ...extra('exclusive_derived', number),
        {
            title: 'share',
            value: own,
            cell: row => [percent(own(row) / whole), meter(row.owner, 0, own(row) / whole)]
        },
        spreadColumn('across ranks', 'across_processes',
                     (spread, end) => `rank ${spread[`${end}_rank`]}`),
        spreadColumn('across threads', 'across_threads',
                     (spread, end) =>
                         `rank ${spread[`${end}_rank`]}, thread ${spread[`${end}_thread`]}`),
    ].filter(column => data.functions.some(row => column.value(row) !== undefined));
}

// A backslash makes the next letter plain, and a word no keyword.
function filterText(symbols) {
    const pattern = symbol => symbol.replace(/[ #*?[\\]|^(?=[A-Z_]+$)/g, '\\$&');
    return `SCOREP_REGION_NAMES_BEGIN\n  EXCLUDE MANGLED\n${
        symbols.map(symbol => `    ${pattern(symbol)}\n`).join('')}SCOREP_REGION_NAMES_END\n`;
}

function functionTable() {
    const FIRST = 12, MORE = 500;
    const columns = functionColumns(), unticked = new Set();
    let sorted = columns.find(column => column.title === 'share'), descending = true, shown = FIRST;
    const search = make('input', {
        type: 'search',
        placeholder: 'Search',
        ariaLabel: 'Search the functions',
        oninput: () => fill()
    });
    const head = make('tr'), body = make('tbody'), text = make('pre'), saving = make('span');
    const more = make('button.plain', {
        onclick: () => {
            shown += MORE;
            fill();
        }
    });
    const download = make('a.plain', {download: 'wrap.filter'}, 'Save wrap.filter');
    const panel = make('div', {id: 'filter', hidden: true},
                       make('div.heading', null, make('span.dim', null, saving), download), text);

    function tick(row, line, measured) {
        measured ? unticked.delete(row) : unticked.add(row);
        line.classList.toggle('off', !measured);
        const calls = [...unticked].reduce((sum, other) => sum + other.calls, 0);
        panel.hidden = !unticked.size;
        saving.textContent = `With WRAP_FILTER=wrap.filter, the next run leaves out ${
            count(calls)} calls, ${percent(calls / data.calls)} of all.`;
        text.textContent = filterText([...new Set([...unticked].map(other => other.symbol))]);
        download.href = `data:text/plain;charset=utf-8,${encodeURIComponent(text.textContent)}`;
    }

    function tableRow(row) {
        const box = make('input', {
            type: 'checkbox',
            checked: !unticked.has(row),
            disabled: !row.filterable,
            ariaLabel: `Measure ${row.name}`
        });
        const line = make(
            unticked.has(row) ? 'tr.off' : 'tr', null, make('td', null, box),
            columns.map(column => make(`td${column.kind || ''}`,
                                       column.kind ? {title: column.value(row)} : null,
                                       column.value(row) === undefined ? '' : column.cell(row))));
        box.onchange = () => tick(row, line, box.checked);
        return line;
    }

    function sortBy(column) {
        descending = column === sorted ? !descending : !column.kind;
        sorted = column;
        fill();
    }

    function fill() {
        const words = search.value.toLowerCase(), key = row => sorted.value(row) ?? -1;
        const rows = data.functions.filter(
            row => `${row.name} ${row.symbol} ${row.library}`.toLowerCase().includes(words));
        rows.sort((one, other) =>
                      (descending ? -1 : 1) * ((key(one) > key(other)) - (key(one) < key(other))));
        columns.forEach((column, place) => {
            head.children[place + 1].ariaSort = column !== sorted ? null
                                                : descending      ? 'descending'
                                                                  : 'ascending';
        });
        body.replaceChildren(...rows.slice(0, shown).map(tableRow));
        more.hidden = rows.length <= shown;
        more.textContent = `Show ${count(Math.min(rows.length - shown, MORE))} more`;
    }

    head.append(make('th'),
                ...columns.map(
                    column => make(column.kind ? 'th.left' : 'th', null,
                                   make('button', {onclick: () => sortBy(column)}, column.title))));
    fill();
    return section('functions', 'Functions', 'Untick a function to leave it out of the next run.',
                   search,
                   make('div.scroll', null, make('table', null, make('thead', null, head), body)),
                   more, panel);
}
