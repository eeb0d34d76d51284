// The functions of canvas.h, as an Emscripten library.
addToLibrary({
  $screen2d: null,
  $heldKeys: "new Set()",
  $cssColor: (color) => `#${(color >>> 0).toString(16).padStart(8, "0")}`,

  canvas_start__deps: ["$screen2d", "$heldKeys"],
  canvas_start: () => {
    // In the order of `Key`.
    const codes = [
      ["ArrowLeft", "KeyA"],
      ["ArrowRight", "KeyD"],
      ["ArrowUp", "KeyW"],
      ["ArrowDown", "KeyS"],
      ["Space"],
      ["Enter", "NumpadEnter"],
      ["Escape", "KeyP"],
    ];
    const keyOf = (event) => codes.findIndex((names) => names.includes(event.code));
    addEventListener("keydown", (event) => {
      const key = keyOf(event);
      if (key < 0 || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      heldKeys.add(key);
      if (!event.repeat) _arena_press(key);
    });
    addEventListener("keyup", (event) => heldKeys.delete(keyOf(event)));
    addEventListener("blur", () => heldKeys.clear());

    const canvas = document.querySelector("canvas");
    const scale = Math.min(devicePixelRatio, 2);
    canvas.width *= scale;
    canvas.height *= scale;
    screen2d = canvas.getContext("2d", { alpha: false });
    screen2d.scale(scale, scale);

    let last;
    requestAnimationFrame(function frame(now) {
      _arena_frame((now - (last ?? now)) / 1000);
      last = now;
      requestAnimationFrame(frame);
    });
    // A hidden tab gets no frames, but its last save must still be seen through.
    document.addEventListener("visibilitychange", () => document.hidden && _arena_hide());
    setInterval(() => document.hidden && _arena_frame(0), 250);
  },

  canvas_rect__deps: ["$screen2d", "$cssColor"],
  canvas_rect: (x, y, width, height, corner, color) => {
    screen2d.fillStyle = cssColor(color);
    screen2d.beginPath();
    screen2d.roundRect(x, y, width, height, corner);
    screen2d.fill();
  },

  canvas_shape__deps: ["$screen2d", "$cssColor"],
  canvas_shape: (x, y, radius, sides, angle, line, color) => {
    screen2d.beginPath();
    if (sides === 0) screen2d.arc(x, y, radius, 0, 2 * Math.PI);
    for (let i = 0; i < sides; i++) {
      const turn = angle + (2 * Math.PI * i) / sides;
      screen2d.lineTo(x + radius * Math.cos(turn), y + radius * Math.sin(turn));
    }
    screen2d.closePath();
    screen2d.fillStyle = screen2d.strokeStyle = cssColor(color);
    screen2d.lineWidth = line;
    if (line > 0) screen2d.stroke();
    else screen2d.fill();
  },

  canvas_glow__deps: ["$screen2d", "$cssColor"],
  canvas_glow: (x, y, radius, color) => {
    const light = screen2d.createRadialGradient(x, y, 0, x, y, radius);
    light.addColorStop(0, cssColor(color));
    light.addColorStop(0.4, cssColor((color & ~255) | ((color & 255) / 3)));
    light.addColorStop(1, cssColor(color & ~255));
    screen2d.fillStyle = light;
    screen2d.globalCompositeOperation = "lighter";
    screen2d.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
    screen2d.globalCompositeOperation = "source-over";
  },

  canvas_text__deps: ["$screen2d", "$cssColor", "$UTF8ToString"],
  canvas_text: (x, y, size, align, color, text) => {
    screen2d.font = `600 ${size}px Inter, system-ui, sans-serif`;
    screen2d.textAlign = ["left", "center", "right"][align];
    screen2d.textBaseline = "middle";
    screen2d.fillStyle = cssColor(color);
    screen2d.fillText(UTF8ToString(text), x, y);
  },

  canvas_say__deps: ["$UTF8ToString"],
  canvas_say: (text) => {
    document.querySelector("output").textContent = UTF8ToString(text);
  },

  canvas_held__deps: ["$heldKeys"],
  canvas_held: (key) => heldKeys.has(key),
});
