// read.mjs FORMAT FILE: reads an export back by its format's own rules, fails if it breaks one, and
// prints each function's calls and self time as JSON.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import fs from 'node:fs';

const [format, path] = process.argv.slice(2);
const functions = {}, facts = {};
const output = (command, ...words) => execFileSync(command, words, {maxBuffer: 1 << 30});
const linesOf = text => text.toString().split('\n').filter(Boolean);

function add(name, calls, seconds) {
    functions[name] ??= {calls: 0, self: 0};
    functions[name].calls += calls;
    functions[name].self += seconds;
}

const threads = {};

// An entry, or for no name a return. Times are in nanoseconds.
function step(thread, time, name) {
    const state = threads[thread] ??= {open: [], time};
    assert(time >= state.time);
    if (state.open.length)
        add(state.open.at(-1), 0, 1e-9 * (time - state.time));
    state.time = time;
    if (name === undefined)
        return assert(state.open.pop());
    state.open.push(name);
    add(name, 1, 0);
}

function message(sent, received, bytes) {
    assert(received >= sent, `a message arrives ${sent - received} ns before it is sent`);
    facts.messages = (facts.messages || 0) + 1;
    facts.bytes = (facts.bytes || 0) + bytes;
    facts.slowest = Math.max(facts.slowest || 0, 1e-9 * (received - sent));
}

function otf2() {
    const channels = {};
    for (const line of linesOf(output('otf2-print', '-Werror', `${path}/traces.otf2`))) {
        const [, kind, thread, time, rest] = line.match(/^([A-Z_]+) +(\d+) +(\d+) +(.*)/) || [];
        if (kind === 'ENTER' || kind === 'LEAVE')
            step(thread, +time, kind === 'ENTER' ? rest.match(/Region: "(.*)" </)[1] : undefined);
        if (kind === 'METRIC')
            facts.counters = true;
        if (kind !== 'MPI_SEND' && kind !== 'MPI_RECV')
            continue;
        const [, other, tag, bytes] =
            rest.match(/<(\d+)>\), Communicator.*Tag: (\d+), Length: (\d+)/);
        (channels[kind === 'MPI_SEND' ? [thread, other, tag] : [other, thread, tag]] ??= {
            MPI_SEND: [],
            MPI_RECV: []
        })[kind]
            .push([+time, +bytes]);
    }
    for (const {MPI_SEND: sends, MPI_RECV: receives} of Object.values(channels))
        receives.forEach(([time, bytes], i) => message(sends[i][0], time, bytes));
}

async function chrome() {
    const {traceEvents} = JSON.parse(fs.readFileSync(path)), sends = {};
    let bytes = 0;
    for (const event of traceEvents) {
        if (event.ph === 's')
            sends[event.id] = event.ts;
        if (event.ph === 'f')
            message(1e3 * sends[event.id], 1e3 * event.ts, bytes);
        if (event.ph === 'C')
            facts.counters = true;
        bytes = event.args?.bytes ?? bytes;
    }
    const engine = await import(`${process.env.TRACE_ENGINE}/models/trace/trace.js`);
    const model = engine.TraceModel.Model.createWithAllHandlers();
    await model.parse(traceEvents);
    for (const [entry, node] of model.parsedTrace().data.Renderer.entryToNode)
        if (entry.cat !== 'message')
            add(entry.name, 1, 1e-6 * node.selfTime);
}

function paraver() {
    const [header, ...records] = linesOf(fs.readFileSync(path));
    const [, end, count, tasks] = header.match(
        /^#Paraver \(\d\d\/\d\d\/\d{4} at \d\d:\d\d\):(\d+)_ns:\d+\([\d,]+\):1:(\d+)\(([\d:,]+)\)$/);
    const sizes = tasks.split(',').map(task => parseInt(task));
    const labels = fs.readFileSync(path.replace(/prv$/, 'pcf'), 'latin1')
                       .split('60000019 User function\nVALUES\n')[1];
    const names =
        Object.fromEntries(linesOf(labels).map(line => line.match(/^(\d+) ([ -~]+)$/).slice(1)));
    const rows = fs.readFileSync(path.replace(/prv$/, 'row'), 'latin1')
                     .match(/LEVEL THREAD SIZE (\d+)\n(.*)/s);
    assert.deepEqual([sizes.length, linesOf(rows[2]).length, sizes.reduce((a, b) => a + b)],
                     [+count, +rows[1], +rows[1]]);
    const stateEnds = {};
    let now = 0;
    for (const record of records) {
        assert.match(record, /^[123](:\d+)+$/);
        const [kind, , , task, thread, time, ...rest] = record.split(':').map(Number),
                                             who = [task, thread];
        assert(time >= now && time <= +end && thread >= 1 && thread <= sizes[task - 1]);
        now = time;
        if (kind === 1) {
            assert(rest[0] > time && (stateEnds[who] ?? time) === time);
            stateEnds[who] = rest[0];
        } else if (kind === 3) {
            assert(rest.length === 9 && rest[4] <= sizes[rest[3] - 1]);
            message(time, rest[5], rest[7]);
        } else if (rest[0] === 60000019) {
            step(who, time, rest[1] ? names[rest[1]] : undefined);
        } else if (rest[0] === 70000100) {
            facts.counters = true;
        }
    }
}

function cubeRows(id, order, width, real) {
    const index = output('tar', 'xOf', path, `${id}.index`),
          data = output('tar', 'xOf', path, `${id}.data`);
    const count = index.readUInt32LE(18), sums = new Map();
    assert.equal(index.toString('latin1', 0, 18), 'CUBEX.INDEX\x01\0\0\0\0\0\x01');
    assert.deepEqual([data.toString('latin1', 0, 10), data.length, index.length],
                     ['CUBEX.DATA', 10 + 8 * count * width, 22 + 4 * count]);
    for (let i = 0; i < count * width; i++) {
        const node = order[index.readUInt32LE(22 + 4 * Math.floor(i / width))];
        sums.set(node, (sums.get(node) || 0) + (real ? data.readDoubleLE(10 + 8 * i)
                                                     : Number(data.readBigUInt64LE(10 + 8 * i))));
    }
    return node => sums.get(node) || 0;
}

function cube() {
    assert.equal(linesOf(output('tar', 'tf', path)).at(-1), 'anchor.xml');
    const xml = output('tar', 'xOf', path, 'anchor.xml').toString('latin1');
    assert(xml.startsWith('<?xml version="1.0" encoding="UTF-8"?>\n<cube version="4.4">\n'));
    assert.doesNotMatch(xml, /[^\n -~]|<!--|&#|<(?!attr )[^<]*\/>/);
    for (const kind of ['metric id', 'region id', 'cnode id', 'systemtreenode Id',
                        'locationgroup Id', 'location Id'])
        [...xml.matchAll(`<${kind}="(\\d+)"`)].forEach((match, i) => assert.equal(+match[1], i));
    const entities = {amp: '&', lt: '<', gt: '>', quot: '"', apos: '\''};
    const regions = [...xml.matchAll(/<region [^>]*><name>([^<]*)/g)].map(
        match => match[1].replace(/&(\w+);/g, (_, name) => entities[name]));
    const preorder = [], open = [];
    for (const [, callee] of xml.matchAll(/<cnode [^>]*calleeId="(\d+)">|<\/cnode>/g)) {
        const node = callee && {name: regions[callee], children: []};
        if (node) {
            open.at(-1)?.children.push(node);
            preorder.push(node);
        }
        node ? open.push(node) : open.pop();
    }
    const expand = node => [...node.children, ...node.children.flatMap(expand)];
    const width = facts.threads = xml.split('<location Id').length - 1;
    const visits = cubeRows(0, preorder, width, false),
          time = cubeRows(1, [preorder[0], ...expand(preorder[0])], width, true);
    for (const node of preorder)
        add(node.name, visits(node),
            node.children.reduce((rest, child) => rest - time(child), time(node)));
    for (const [, id, name] of xml.matchAll(
             /<metric id="(\d+)".*<uniq_name>(time_\w+|bytes_sent)</g))
        facts[name] = preorder.map(cubeRows(id, preorder, width, name !== 'bytes_sent'))
                          .reduce((a, b) => a + b);
}

function tau() {
    const folder = fs.existsSync(`${path}/MULTI__TIME`) ? `${path}/MULTI__TIME` : path;
    facts.counters = fs.existsSync(`${path}/MULTI__page-faults/profile.0.0.0`);
    facts.threads = 0;
    for (let node = 0; fs.existsSync(`${folder}/profile.${node}.0.0`); node++)
        for (let thread = 0; fs.existsSync(`${folder}/profile.${node}.0.${thread}`);
             thread++, facts.threads++) {
            const [first, second, ...timers] =
                linesOf(fs.readFileSync(`${folder}/profile.${node}.0.${thread}`));
            assert.equal(timers.pop(), '0 aggregates');
            assert.equal(first, `${timers.length} templated_functions_MULTI_TIME`);
            assert(second.startsWith('# Name Calls Subrs Excl Incl ProfileCalls # <metadata>'));
            for (const timer of timers) {
                const [, name, calls, self, groups] = timer.match(
                    /^"([ !#-~]+)" ([1-9]\d*) \d+ ([\d.E+-]+) [\d.E+-]+ 0 GROUP="([^"]+)"$/);
                assert.equal(name.includes('=>'), groups.startsWith('TAU_CALLPATH|'));
                if (!name.includes('=>'))
                    add(name, +calls, 1e-6 * self);
            }
        }
}

function callgrind() {
    for (const line of linesOf(output('callgrind_annotate', '--threshold=100', '--auto=no',
                                      '--show-percs=no', '--show=ns,Calls', path))) {
        const [, time, calls, name] = line.match(/^ *([\d,]+) +([\d,]+) +[^: ]+:(.*)$/) || [];
        if (name)
            add(name, +calls.replaceAll(',', ''), 1e-9 * time.replaceAll(',', ''));
    }
}

function folded() {
    for (const line of linesOf(fs.readFileSync(path))) {
        const [, name, time] = line.match(/([^;]+) (\d+)$/);
        add(name, NaN, 1e-9 * time);
    }
}

await{otf2, chrome, paraver, cube, tau, callgrind, folded}[format]();
Object.values(threads).forEach(state => assert.deepEqual(state.open, []));
console.log(JSON.stringify({functions, ...facts}));
