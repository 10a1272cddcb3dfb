// Draws a plotly figure, and redraws it in place whenever Streamlit sends a new one.

function loadPlotly() {
  window.eganPlotly ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = "PLOTLY_URL";
    script.onload = () => resolve(window.Plotly);
    script.onerror = reject;
    document.head.append(script);
  });
  return window.eganPlotly;
}

async function draw(plot) {
  const Plotly = await loadPlotly();
  await new Promise((resolve) => setTimeout(resolve)); // Lets the browser paint between charts.
  if (!plot.isConnected) return;
  // A redraw would drop the zoom box that the user is dragging out.
  if (plot._dragging) return void setTimeout(() => draw(plot), 100);
  const { color, fontFamily } = getComputedStyle(plot);
  const { data, layout } = JSON.parse(plot.figure);
  layout.font = { color, family: fontFamily, size: 13 };
  layout.modebar = { bgcolor: "transparent", color: "#8a8f98", activecolor: color };
  const buttons = [["toImage", "zoom2d", "pan2d", "resetScale2d"]];
  const image = { filename: "egan", scale: 3 };
  const config = { displaylogo: false, modeBarButtons: buttons, toImageButtonOptions: image };
  await Plotly.react(plot, data, layout, config);
}

// Plotly's first drawing takes several times as long as the next, so make one ahead of time.
async function rehearse() {
  const Plotly = await loadPlotly();
  const stage = document.createElement("div");
  const data = ["bar", "scatter"].map((type) => ({ type, y: [1, 2], text: ["a", "b"] }));
  await Plotly.newPlot(stage, data, { annotations: [{ text: "a" }], xaxis: { automargin: true } });
  Plotly.purge(stage);
}

export default function ({ data, parentElement }) {
  if (!data) return void (window.eganRehearsal ??= rehearse());
  let plot = parentElement.querySelector(".egan-chart");
  if (!plot) {
    plot = parentElement.appendChild(document.createElement("div"));
    plot.className = "egan-chart";
    plot.resizer = new ResizeObserver(() => {
      if (plot.layout && plot.offsetWidth) window.Plotly.relayout(plot, { width: plot.offsetWidth });
    });
    plot.resizer.observe(plot);
  }
  const figure = new TextDecoder().decode(data);
  const { color } = getComputedStyle(plot);
  if (figure !== plot.figure || color !== plot.color) {
    Object.assign(plot, { figure, color });
    draw(plot);
  }
  return () => {
    plot.resizer.disconnect();
    window.Plotly?.purge(plot);
    plot.remove();
  };
}
