/** What the bundle tells the user. These texts are here because there may be no engine to give them. */

const TEXTS = {
  en: {
    preparing: "dshsuite is preparing its engine. Until then, DSH works as it does without it.",
    ready: "dshsuite is ready; reload the page if its chip is missing. For its panel, run {}",
    noPython: "dshsuite is off: it needs Python 3.11 or newer, or uv. Install one, then start DSH again.",
    failed: "dshsuite is off: its engine could not be prepared ({}). /dshsuite tries again.",
  },
  zh: {
    preparing: "dshsuite 正在准备引擎。在此之前，DSH 照常工作。",
    ready: "dshsuite 已就绪；若未显示状态条，请刷新页面。打开面板请运行 {}",
    noPython: "dshsuite 未启用：需要 Python 3.11 或更高版本，或者 uv。安装后请重新启动 DSH。",
    failed: "dshsuite 未启用：引擎未能准备好（{}）。输入 /dshsuite 可重试。",
  },
};

/**
 * One sentence on the environment's state, and what to do next.
 * @param {import("./environment.mjs").Environment} environment
 * @param {string} language
 */
export function describe({ state, ready, fault, lacksPython }, language) {
  const texts = language.startsWith("zh") ? TEXTS.zh : TEXTS.en;
  if (ready) return texts.ready.replace("{}", () => ready.panel);
  if (state !== "failed") return texts.preparing;
  return lacksPython ? texts.noPython : texts.failed.replace("{}", () => fault);
}
