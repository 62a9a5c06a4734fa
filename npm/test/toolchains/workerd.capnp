using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [(name = "main", worker = (
    compatibilityDate = "2026-01-01",
    modules = [
      (name = "worker.js", esModule = embed "out/worker.js"),
      (name = "calendar.wasm", wasm = embed "out/calendar.wasm"),
      (name = "recurrence.wasm", wasm = embed "out/recurrence.wasm"),
      (name = "schedule.wasm", wasm = embed "out/schedule.wasm"),
      (name = "state.wasm", wasm = embed "out/state.wasm"),
      (name = "store.wasm", wasm = embed "out/store.wasm"),
    ],
  ))],
);
