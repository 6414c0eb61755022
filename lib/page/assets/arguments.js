// The calls of each function that WRAP_ARGS has split, by their values.
function argumentTable(row) {
    const MOST = 200;
    const size = part => timed ? part.inclusive_seconds : part.calls;
    const describe = ({labels, values}) =>
        values?.map((value, place) => `${labels[place]}=${value ?? '(unreadable)'}`).join(' ') ??
        '(other values)';
    const cells =
        part => [count(part.calls),
                 ...timed ? [part.calls ? seconds(perCall(part)) : '', seconds(size(part))] : [],
                 [percent(size(part) / whole), meter(row.owner, 0, size(part) / whole)]];
    const titles = ['calls', ...timed ? ['per call', 'total'] : [], 'share'];
    const rest = row.by_arguments.length - MOST;
    return [
        make('thead', null,
             make('tr', null, make('th.left', null, dot(row.owner), row.name),
                  titles.map(title => make('th', null, title)))),
        make('tbody', null,
             row.by_arguments.slice(0, MOST).map(
                 part => make('tr', null, make('td.name', {title: describe(part)}, describe(part)),
                              cells(part).map(cell => make('td', null, cell)))),
             rest > 0 && make('tr', null, make('td.left.dim', null, `and ${count(rest)} more`)))
    ];
}

function argumentTables() {
    const rows = data.functions.filter(row => row.by_arguments);
    rows.sort((one, other) =>
                  other.inclusive_seconds - one.inclusive_seconds || other.calls - one.calls);
    return rows.length > 0 &&
           section(
               'arguments', 'Arguments', 'Calls by the values that WRAP_ARGS chose.', null,
               rows.map(row => make('div.scroll', null, make('table', null, argumentTable(row)))));
}
