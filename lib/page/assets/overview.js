// The run as a whole, and its time by library.
function header() {
    const run = data.summary;
    const tile = (value, label) =>
        make('div', null, make('b', null, value), make('span.dim', null, label));
    const ranks = run.ranks_expected > 1;
    const place = [
        run.date.replace('T', ' ').slice(0, 19), run.host, run.job && `job ${run.job}`,
        `${run.mode} mode`, data.selection && `only ${data.selection}`
    ];
    return make(
        'header', null, make('h1', null, run.command || data.program),
        make('p.dim', null, place.filter(Boolean).join('  ·  ')),
        make('div.tiles', null, tile(seconds(run.wall_seconds), 'wall time'),
             ranks ? tile(run.ranks === run.ranks_expected
                              ? count(run.ranks)
                              : `${count(run.ranks)} of ${count(run.ranks_expected)}`,
                          'ranks')
                   : tile(count(run.processes), run.processes === 1 ? 'process' : 'processes'),
             tile(count(run.threads), run.threads === 1 ? 'thread' : 'threads'),
             tile(count(data.calls), 'calls measured'),
             tile(percent(Math.min(1, run.overhead_seconds /
                                          Math.max(data.tree[0][4], run.wall_seconds, 1e-9))),
                  'overhead, estimated')));
}

function warnings() {
    const run = data.summary;
    const open = run.open_calls.slice(0, 3).map(
        call =>
            `Still open in ${call.rank === null ? `process ${call.pid}` : `rank ${call.rank}`}: ${
                call.path.join(' → ')}`);
    return [
        run.incomplete && `Incomplete: ${run.incomplete}.`,
        run.imbalance && `Imbalance: ${run.imbalance}.`, ...open
    ].filter(Boolean)
        .map(text => make('p.warning', null, text));
}

function overview() {
    const parts = data.libraries
                      .map((library, place) =>
                               ({...library, place, value: timed ? library.self : library.calls}))
                      .filter(part => part.value > 0)
                      .sort((one, other) => other.value - one.value);
    const piece = part => explain(
        make('div',
             {style: {flex: `${1000 * part.value / whole} 1 0`, background: paint(part.place)}}),
        () => `${part.name}\n${amount(part.value)}, ${percent(part.value / whole)}`);
    const key = part =>
        make('span', null, dot(part.place), part.name, make('b', null, percent(part.value / whole)),
             make('span.dim', null, amount(part.value)));
    return section('libraries', timed ? 'Where the time went' : 'Where the calls went',
                   data.summary.threads > 1 ? 'Summed over all threads.' : '', null,
                   make('div.stack', null, parts.map(piece)),
                   make('div.legend', null, parts.map(key)));
}

function notes() {
    return data.summary.notes.length
               ? section('notes', 'Notes', '', null,
                         data.summary.notes.map(note => make('p.dim', null, note)))
               : null;
}
