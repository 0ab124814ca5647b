/** Draws the chip in a session's header. Its words come from the engine, and its buttons run slash commands. */

window.__ModuleLoader__.load({
  id: "dshsuite-browser",
  factory(require) {
    const { createElement: element, useCallback, useEffect, useRef, useState } = require("react");
    const SLOT = "conversation.session.header.utilities";
    const POLL_MS = 2000;
    const STYLE = `
      .dshsuite { position: relative; display: flex; font-size: 12px; color: var(--dsw-alias-label-secondary);
        border: 1px solid var(--dsw-alias-border-l2); border-radius: 14px; }
      .dshsuite button, .dshsuite input { font: inherit; color: inherit; background: none; border: 0;
        padding: 4px 8px; border-radius: 14px; white-space: nowrap; }
      .dshsuite > button { max-width: 30em; overflow: hidden; text-overflow: ellipsis; }
      .dshsuite button:hover { background: var(--dsw-alias-interactive-bg-hover); cursor: pointer; }
      .dshsuite [data-tone=success] { color: var(--dsw-alias-state-success-primary); }
      .dshsuite [data-tone=warning] { color: var(--dsw-alias-state-warn-label); }
      .dshsuite [data-tone=error] { color: var(--dsw-alias-state-error-primary); }
      .dshsuite [data-tone=accent] { color: var(--dsw-alias-state-business-primary); }
      .dshsuite [data-tone=muted] { color: var(--dsw-alias-label-tertiary); }
      .dshsuite-box { position: absolute; z-index: 100; top: calc(100% + 6px); right: 0; box-sizing: border-box;
        width: min(460px, 90vw); padding: 12px; font-size: 13px; line-height: 1.6; white-space: pre-wrap;
        overflow-wrap: anywhere; color: var(--dsw-alias-label-primary); background: var(--dsw-alias-bg-layer-1);
        border: 1px solid var(--dsw-alias-border-l2); border-radius: 12px; box-shadow: 0 6px 24px #0003; }
      .dshsuite-box > div { max-height: 60vh; overflow: auto; }
      .dshsuite-box summary { cursor: pointer; }
      .dshsuite-box details > :not(summary) { margin-left: 16px; }
      .dshsuite-box form { display: flex; gap: 6px; margin-top: 8px; }
      .dshsuite-box form > * { border: 1px solid var(--dsw-alias-border-l3); }
      .dshsuite-box input { flex: 1; min-width: 0; }`;

    /** Run a slash command as the composer does. Returns the text of its error, if any. */
    async function runCommand(agentId, line) {
      const method = "commands/execute";
      const payload = { args: { agentId, line, submittedAttachments: [] } };
      const response = await fetch(`api/${method}`, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ type: "client-request", rpcId: String(Math.random()), method, payload }),
      });
      const { value, error } = (await response.json()).result;
      return error?.message ?? (value?.result.kind === "error" ? value.result.text : undefined);
    }

    /** The session's parts, kept fresh while the page is in view, and a function that reads them at once. */
    function useParts(session) {
      const [latest, setLatest] = useState({});
      const read = useCallback(async () => {
        const query = new URLSearchParams({ session, language: document.documentElement.lang });
        const parts = await fetch(`api/dshsuite/chip?${query}`)
          .then((response) => response.json())
          .catch(() => undefined);
        setLatest({ session, parts });
      }, [session]);
      useEffect(() => {
        const timer = setInterval(() => document.hidden || read(), POLL_MS);
        read();
        return () => clearInterval(timer);
      }, [read]);
      return [latest.session === session && Array.isArray(latest.parts) ? latest.parts : [], read];
    }

    function drawLine({ text, tone, details, isOpen }, key) {
      if (!details?.length) return element("div", { key, "data-tone": tone }, text);
      const summary = element("summary", { "data-tone": tone }, text);
      return element("details", { key, open: isOpen }, summary, details.map(drawLine));
    }

    function drawButton({ label, command, asks }, run) {
      const onSubmit = (event) => {
        event.preventDefault();
        run(asks ? `${command} ${event.target.elements.text.value}` : command);
      };
      const box = asks && element("input", { name: "text", placeholder: asks, required: true });
      return element("form", { key: command, onSubmit }, box, element("button", {}, label));
    }

    function Chip({ sessionId }) {
      const [parts, read] = useParts(sessionId);
      const [opened, setOpened] = useState();
      const [error, setError] = useState();
      const chip = useRef();
      const open = useCallback((name) => {
        setOpened(name);
        setError(undefined);
      }, []);
      useEffect(() => {
        const closeOutside = (event) => chip.current?.contains(event.target) || open(undefined);
        document.addEventListener("pointerdown", closeOutside);
        return () => document.removeEventListener("pointerdown", closeOutside);
      }, [open]);

      async function run(command) {
        setError(await runCommand(sessionId, command).catch(String));
        read();
      }

      if (!parts.length) return null;
      const labels = parts.map(({ name, label, tone, hint, command }) => {
        const onClick = () => (command ? run(command) : open(name === opened ? undefined : name));
        return element("button", { key: name, name, title: hint, "data-tone": tone, onClick }, label);
      });
      const { lines = [], buttons = [] } = parts.find((part) => part.name === opened) ?? {};
      const shown = error ? [{ text: error, tone: "error" }, ...lines] : lines;
      const content = [element("div", {}, shown.map(drawLine)), buttons.map((each) => drawButton(each, run))];
      const box =
        shown.length > 0 && element("div", { className: "dshsuite-box", role: "dialog" }, ...content);
      const onKeyDown = (event) => event.key === "Escape" && open(undefined);
      return element(
        "div",
        { className: "dshsuite", ref: chip, onKeyDown },
        element("style", {}, STYLE),
        labels,
        box,
      );
    }

    return {
      inject: ["slots"],
      apply: (ctx) => {
        ctx.slots.inject(SLOT, () => ctx.slots.register({ name: SLOT, id: "dshsuite", order: -10 }, Chip));
      },
    };
  },
});
