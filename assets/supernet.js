// The supernet of Figure 1(c) as SVG: each candidate is an edge as thick as its α.
// While a search runs it follows the newest epoch. Afterwards it can be replayed.

const HEIGHT = 330;
const MIDDLE = 112; // Of the chain of nodes.
const FAN = 88; // How far the outermost candidate bends away.
const REPLAY_SECONDS = 12;
const GREY = "#8a8f98";

function add(parent, tag, attributes = {}, text) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  set(element, attributes, text);
  return parent.appendChild(element);
}

function set(element, attributes, text) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (text !== undefined) element.textContent = text;
}

const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
// The derived architecture is drawn at full strength, which is not what α was.
const stated = (name, share, isDerived) => (isDerived ? name : `${name} ${percent(share)}`);
const likeliest = (shares) => shares.indexOf(Math.max(...shares));

// Makes the elements, and returns the function that shows a frame in them.
function build(svg, { slots, nodes, fans, skips, others }, width) {
  svg.replaceChildren();
  const gap = (width - 90) / fans.length;
  const x = (node) => 45 + node * gap;
  const isCrowded = gap < 130;
  const edge = (d, colour, title) => {
    const glow = add(svg, "path", { d, fill: "none", stroke: "currentColor", class: "glow" });
    const line = add(svg, "path", { d, fill: "none", stroke: colour, class: "candidate" });
    add(line, "title", {}, title);
    return (share, isSampled) => {
      const thickness = 0.4 + 9 * share;
      set(line, { "stroke-width": thickness, opacity: share ? 0.6 + 0.4 * share : 0.25 });
      set(glow, { "stroke-width": thickness + 7, opacity: isSampled ? 0.2 : 0 });
    };
  };
  const label = (at, y, more) =>
    add(svg, "text", { x: at, y, "text-anchor": "middle", fill: "currentColor", ...more });

  const drawSkips = skips.map(({ slot, from, to }, i) => {
    const low = 272 + (36 * (skips.length - i)) / skips.length;
    const d = `M${x(from)} ${MIDDLE}V${low - 8}q0 8 8 8H${x(to) - 8}q8 0 8 -8V${MIDDLE}`;
    const open = slots[slot].labels.indexOf("IDENTITY");
    const draw = edge(d, slots[slot].colours[open], slots[slot].name);
    const text = isCrowded ? null : label(x(from) + 62, low - 7, { "font-size": 12 });
    return (alpha, { sampled, isDerived }) => {
      draw(alpha[slot][open] * 0.6, sampled?.[slot] === open);
      const said = stated(slots[slot].name, alpha[slot][open], isDerived);
      if (text) text.textContent = alpha[slot][open] ? said : "";
    };
  });

  const drawFans = fans.map((slot, i) => {
    const { name, labels, colours } = slots[slot];
    const [left, right, centre] = [x(i), x(i + 1), x(i + 0.5)];
    const edges = labels.map((title, j) => {
      const bend = labels.length > 1 ? (2 * j) / (labels.length - 1) - 1 : 0;
      const y = MIDDLE + (4 / 3) * FAN * bend * Math.min(1, labels.length / 8);
      const d = `M${left} ${MIDDLE}C${left + gap / 4} ${y} ${right - gap / 4} ${y} ${right} ${MIDDLE}`;
      return edge(d, colours[j], `${name}: ${title}`);
    });
    const bars = colours.map((fill) => add(svg, "rect", { y: 210, height: 9, fill }));
    const y = 236 + (isCrowded ? 15 * (i % 3) : 0);
    const leader = label(centre, y, { "font-size": isCrowded ? 11 : 14, "font-weight": 600 });
    if (!isCrowded) label(centre, 12, { "font-size": 12, opacity: 0.7 }).textContent = name;
    return (alpha, { sampled, isDerived }) => {
      let start = centre - 0.36 * gap;
      alpha[slot].forEach((share, j) => {
        edges[j](share, sampled?.[slot] === j);
        set(bars[j], { x: start, width: 0.72 * gap * share });
        start += 0.72 * gap * share;
      });
      const best = likeliest(alpha[slot]);
      const isEven = labels.length > 1 && alpha[slot][best] < 1.001 / labels.length;
      const leading = isEven ? "all alike" : stated(labels[best], alpha[slot][best], isDerived);
      leader.textContent = alpha[slot][best] ? leading : "unused";
    };
  });

  nodes.forEach((name, i) => {
    const radius = isCrowded ? 13 : 21;
    add(svg, "circle", { cx: x(i), cy: MIDDLE, r: radius, fill: "#4a5160", stroke: GREY });
    label(x(i), MIDDLE + 4, { fill: "#fff", "font-size": isCrowded ? 10 : 13 }).textContent = name;
  });
  const rest = add(svg, "text", { x: 0, y: HEIGHT - 3, fill: "currentColor", "font-size": 12 });
  return (alpha, frame) => {
    [...drawSkips, ...drawFans].forEach((draw) => draw(alpha, frame));
    const said = others.map((slot) => {
      const best = likeliest(alpha[slot]);
      const name = `${slots[slot].name}: ${slots[slot].labels[best]}`;
      return stated(name, alpha[slot][best], frame.isDerived);
    });
    rest.textContent = said.join("  ·  ");
  };
}

// The validation curve, with a dot at the frame that is shown.
function sparkline(svg, frames) {
  svg.replaceChildren();
  const scores = frames.map((frame) => frame.validation);
  const [low, high] = [Math.min(...scores), Math.max(...scores)];
  const x = (position) => 4 + (132 * position) / Math.max(1, frames.length - 1);
  const y = (score) => 30 - (26 * (score - low)) / (high - low || 1);
  const points = scores.map((score, i) => `${x(i)},${y(score)}`).join(" ");
  add(svg, "polyline", { points, fill: "none", stroke: GREY });
  const dot = add(svg, "circle", { r: 4, fill: "currentColor" });
  return (position, score) => set(dot, { cx: x(position), cy: y(score) });
}

class Player {
  constructor(parent) {
    this.root = parent.appendChild(document.createElement("div"));
    this.root.className = "egan-supernet";
    this.root.innerHTML = `
      <svg class="picture" height="${HEIGHT}" role="img" aria-label="The supernet"></svg>
      <div class="controls">
        <span class="replay">
          <button class="play">Replay</button>
          <button class="back" aria-label="One step back">‹</button>
          <button class="on" aria-label="One step on">›</button>
          <input type="range" min="0" step="any" aria-label="Epoch">
        </span>
        <output></output>
        <svg class="curve" width="140" height="34" role="img" aria-label="Validation score"></svg>
      </div>`;
    this.part = (selector) => this.root.querySelector(selector);
    this.position = 0;
    const step = (by) => this.glide(Math.round(this.target ?? this.position) + by, 0.2);
    this.part(".back").onclick = () => step(-1);
    this.part(".on").onclick = () => step(1);
    this.part("input").oninput = (event) => this.glide(Number(event.target.value), 0);
    this.part(".play").onclick = () => {
      if (this.isPlaying) return this.glide(Math.round(this.position), 0);
      if (this.position >= this.last) this.position = 0;
      this.glide(this.last, REPLAY_SECONDS * (1 - this.position / this.last), true);
    };
    this.resizer = new ResizeObserver(() => this.data && this.rebuild());
    this.resizer.observe(this.root);
  }

  get last() {
    return this.data.frames.length - 1;
  }

  load(data) {
    const before = this.data;
    const isSame = before?.key === data.key;
    if (isSame && !before.isLive) return; // A finished search does not change under its viewer.
    const epoch = isSame ? before.frames[Math.round(this.position)].epoch : Infinity;
    const place = data.frames.findIndex((frame) => frame.epoch >= epoch);
    this.data = data;
    this.position = place < 0 ? this.last : place;
    this.part(".replay").style.display = data.isLive ? "none" : "";
    this.part("input").max = this.last;
    this.curve = sparkline(this.part(".curve"), data.frames);
    if (!isSame) this.rebuild();
    this.glide(this.last, 0.5);
  }

  rebuild() {
    this.draw = build(this.part(".picture"), this.data, Math.max(this.root.clientWidth, 320));
    this.show();
  }

  glide(target, seconds, isPlaying = false) {
    cancelAnimationFrame(this.timer);
    const [from, began] = [this.position, performance.now()];
    Object.assign(this, { isPlaying, target: Math.min(Math.max(target, 0), this.last) });
    const move = () => {
      const done = seconds ? Math.min(1, (performance.now() - began) / 1000 / seconds) : 1;
      this.position = done < 1 ? from + (this.target - from) * done : this.target;
      if (done === 1) Object.assign(this, { isPlaying: false, target: null });
      this.show();
      // A live search needs the cores more than its picture needs sixty frames a second.
      const next = () => (this.timer = requestAnimationFrame(move));
      if (done < 1) this.data.isLive ? (this.pause = setTimeout(next, 80)) : next();
    };
    clearTimeout(this.pause);
    move();
  }

  show() {
    const { frames, warmup, metric } = this.data;
    const [a, b] = [frames[Math.floor(this.position)], frames[Math.ceil(this.position)]];
    const mix = (from, to) => from + (to - from) * (this.position % 1);
    const near = frames[Math.round(this.position)];
    const score = mix(a.validation, b.validation);
    this.draw(a.alpha.map((row, i) => row.map((share, j) => mix(share, b.alpha[i][j]))), near);
    this.curve(this.position, score);
    this.part("input").value = this.position;
    const idle = this.position >= this.last ? "Replay" : "Play";
    this.part(".play").textContent = this.isPlaying ? "Pause" : idle;
    const when = `Epoch ${near.epoch}${near.epoch <= warmup ? " (warm-up)" : ""}`;
    this.part("output").textContent = [
      near.isDerived ? "The derived architecture" : when,
      near.temperature && `temperature ${mix(a.temperature, b.temperature).toFixed(2)}`,
      `supernet ${metric} ${percent(score, 1)}`,
    ]
      .filter(Boolean)
      .join(" · ");
  }

  close() {
    cancelAnimationFrame(this.timer);
    clearTimeout(this.pause);
    this.resizer.disconnect();
    this.root.remove();
  }
}

export default function ({ data, parentElement }) {
  const player = parentElement.querySelector(".egan-supernet")?.player ?? new Player(parentElement);
  player.root.player = player;
  player.load(JSON.parse(new TextDecoder().decode(data)));
  return () => player.close();
}
