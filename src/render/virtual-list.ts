// A virtual list holds only the rows that are in view, so scrolling it to its end would lose all the others. These parts
// of the scripts in `page-scripts.ts` notice such a list, go through it, and put all its rows into the page.

/** How long one scroll may spend on going through a list. */
const WALK_MS = 2000;

/** Needs the script's `elements`. What it finds is kept in `virtualList`, a global of the scripts' own world. */
export const VIRTUAL_LIST = `
  const nextFrame = () => new Promise((go) => { requestAnimationFrame(() => setTimeout(go)); setTimeout(go, 200); });
  const jump = async (scroller, top) => {
    scroller.scrollTo({ top, behavior: 'instant' });
    await nextFrame();
  };

  // Call it before scrolling. The function that it returns looks for a row that has gone, and comes back in its place.
  const watchLists = (scrollers) => {
    const tops = new Map(scrollers.map((one) => [one, one.scrollTop]));
    const samples = elements
      .filter((list) => list.childElementCount >= 5)
      .map((list) => ({ list, text: list.children[list.childElementCount >> 1].textContent }));
    const isShown = ({ list, text }) => [...list.children].some((row) => row.textContent === text);
    return async () => {
      const sample = samples.find((one) => one.list.isConnected && !isShown(one));
      const scroller = sample && scrollers.findLast((one) => one.contains(sample.list));
      if (!scroller) return;
      const end = scroller.scrollTop;
      await jump(scroller, tops.get(scroller));
      await nextFrame();
      if (isShown(sample)) globalThis.virtualList = { list: sample.list, scroller, rows: new Map(), reached: 0 };
      else await jump(scroller, end);
    };
  };

  const keepRows = ({ list, rows }) => {
    const topOf = (row) => row.getBoundingClientRect().top;
    for (const row of [...list.children].sort((a, b) => topOf(a) - topOf(b))) {
      if (row.innerHTML && !rows.has(row.innerHTML)) rows.set(row.innerHTML, row.cloneNode(true));
    }
  };

  const walkList = async (found) => {
    const { scroller } = found;
    for (const stopAt = performance.now() + ${WALK_MS}; performance.now() < stopAt; ) {
      await jump(scroller, found.reached);
      await nextFrame();
      keepRows(found);
      const end = scroller.scrollHeight - scroller.clientHeight;
      if (found.reached >= end) return;
      found.reached = Math.min(end, found.reached + 0.8 * scroller.clientHeight);
    }
  };

  const restoreRows = (found) => {
    keepRows(found);
    found.list.replaceChildren(...found.rows.values());
  };`;
