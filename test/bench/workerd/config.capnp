using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [
    (name = "rooms", worker = (
      compatibilityDate = "2026-12-01",
      modules = [
        (name = "worker.mjs", esModule = embed "worker.mjs"),
        (name = "rules.mjs", esModule = embed "../stock/rules.mjs"),
        (name = "random.js", esModule = embed "../../../dist/shared/math/random.js"),
      ],
      durableObjectNamespaces = [(className = "Room", uniqueKey = "rooms", enableSql = true)],
      durableObjectStorage = (localDisk = "disk"),
      bindings = [(name = "ROOMS", durableObjectNamespace = "Room")],
    )),
    # Its folder and the socket's address are given on the command line.
    (name = "disk", disk = (writable = true)),
    (name = "internet", network = (allow = [])),
  ],
  sockets = [(name = "http", http = (), service = "rooms")],
);
