/** The bundle's browser half: a notice in the session's header on a page that was opened with no engine. */

window.__ModuleLoader__.load({
  id: "dshsuite",
  factory(require) {
    const { createElement, useEffect, useState } = require("react");
    const SLOT = "conversation.session.header.utilities";
    const POLL_MS = 2000;
    let hasWaited = false;

    function Notice() {
      const [bundle, setBundle] = useState({ state: "unknown", text: "" });
      useEffect(() => {
        if (bundle.state === "ready") return;
        const read = () =>
          fetch(`api/dshsuite/bundle?language=${document.documentElement.lang}`)
            .then((response) => response.json())
            .then(setBundle, () => {});
        const timer = setInterval(read, POLL_MS);
        read();
        return () => clearInterval(timer);
      }, [bundle.state]);
      hasWaited ||= bundle.state === "preparing" || bundle.state === "failed";
      if (!hasWaited) return null;
      const color = bundle.state === "failed" ? "state-error-primary" : "label-tertiary";
      const style = { color: `var(--dsw-alias-${color})`, fontSize: 12, lineHeight: "14px", maxWidth: 340 };
      return createElement("span", { role: "status", style }, bundle.text);
    }

    return {
      inject: ["slots"],
      apply: (ctx) => {
        ctx.slots.inject(SLOT, () => ctx.slots.register({ name: SLOT, id: "dshsuite-bundle" }, Notice));
      },
    };
  },
});
