// Puts the page together.
const parallel = [threadBars(), matrix()].filter(Boolean);
const page =
    make('main', null, header(), warnings(), overview(), flameGraph(), functionTable(),
         argumentTables(), timeline(), parallel.length > 0 && make('div.pair', null, parallel),
         callTree(), sourceView(), notes());
const links = [...page.querySelectorAll('section')].map(
    part => make('a', {href: `#${part.id}`},
                 part.id === 'libraries' ? 'Libraries' : part.querySelector('h2').textContent));
document.title = `${data.program}: wrapcc report`;
document.body.append(make('nav', null, make('b', null, 'wrapcc'), links), page, tip);

const drawAll = () => drawings.forEach(canvas => canvas.redraw());
addEventListener('resize', drawAll);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', drawAll);
drawAll();
