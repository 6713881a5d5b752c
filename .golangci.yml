version: "2"

run:
  relative-path-mode: gomod
  allow-parallel-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
  uniq-by-line: false

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [delta]

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - gocyclo
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert

  exclusions:
    rules:
      - linters: [errcheck]
        text: 'Error return value of `(.*\.)?(Close|Fprint(f|ln)?)` is not checked'
      - linters: [errcheck]
        source: '^\s*defer .*\.(Remove|RemoveAll|Rollback)\('
      # Names explain themselves; a comment is for what a name can't say.
      - linters: [revive]
        text: '^exported: (exported .* should have comment|comment on exported)'

  settings:
    gocyclo:
      min-complexity: 20
    nolintlint:
      require-explanation: true
      require-specific: true

    # Imports point one way: cmd -> ui -> app -> ghost, voice -> core.
    # A package is matched by prefix, and the longer of an allow and a deny wins.
    # Within one list, no entry may be a prefix of another.
    depguard:
      rules:
        cmd-is-on-top:
          list-mode: lax
          files: ["$all", "!${base-path}/cmd/**"]
          deny:
            - {pkg: delta/cmd, desc: "cmd wires everything, and nothing imports it"}
        assets-come-from-cmd:
          list-mode: lax
          files: ["$all", "!$test", "!${base-path}/{cmd,assets}/**"]
          deny:
            - {pkg: delta/assets, desc: "cmd passes embedded files down as an fs.FS"}
        assets-are-data:
          list-mode: lax
          files: ["${base-path}/assets/**", "!$test"]
          allow: [delta/assets]
          deny:
            - {pkg: delta/, desc: "assets holds files, not behaviour"}
        faces:
          list-mode: lax
          files: ["${base-path}/ui/**"]
          allow: [delta/app/client, delta/core/change/treetest, delta/core/llm/llmtest]
          deny:
            - {pkg: delta/app, desc: "faces use only app/client"}
            - {pkg: delta/core, desc: "faces use only app/client"}
            - {pkg: delta/ghost, desc: "faces use only app/client"}
            - {pkg: delta/voice, desc: "faces use only app/client"}
        below-ui:
          list-mode: lax
          files: ["${base-path}/{app,ghost,voice,core}/**"]
          deny:
            - {pkg: delta/ui, desc: "one core serves every face, so it knows none of them"}
        below-app:
          list-mode: lax
          files: ["${base-path}/{ghost,voice,core}/**"]
          deny:
            - {pkg: delta/app/, desc: "app wires the features, and nothing is handed the whole app"}
        not-ghost:
          list-mode: lax
          files: ["${base-path}/{voice,core}/**"]
          deny:
            - {pkg: delta/ghost, desc: "only app and cmd import ghost"}
        not-voice:
          list-mode: lax
          files: ["${base-path}/{ghost,core}/**"]
          deny:
            - {pkg: delta/voice, desc: "only app and cmd import voice"}

        # agent -> extension -> sandbox -> capability -> proposal -> change -> gate -> ledger -> store
        not-agent:
          list-mode: lax
          files: ["${base-path}/{ghost,core}/**", "!${base-path}/core/agent/**"]
          deny:
            - {pkg: delta/core/agent, desc: "agent is the top of core; app/tools adapts features to it"}
        below-extension:
          list-mode: lax
          files: ["${base-path}/core/{sandbox,capability,proposal,change,gate,ledger,store}/**"]
          deny:
            - {pkg: delta/core/extension, desc: &order "core's order is agent -> extension -> sandbox -> capability -> proposal -> change -> gate -> ledger -> store"}
        below-sandbox:
          list-mode: lax
          files: ["${base-path}/core/{capability,proposal,change,gate,ledger,store}/**"]
          deny:
            - {pkg: delta/core/sandbox, desc: *order}
        below-capability:
          list-mode: lax
          files: ["${base-path}/core/{proposal,change,gate,ledger,store}/**"]
          deny:
            - {pkg: delta/core/capability, desc: *order}
        below-proposal:
          list-mode: lax
          files: ["${base-path}/core/{change,gate,ledger,store}/**"]
          deny:
            - {pkg: delta/core/proposal, desc: *order}
        below-change:
          list-mode: lax
          files: ["${base-path}/core/{gate,ledger,store}/**"]
          allow: [delta/core/change/treetest]
          deny:
            - {pkg: delta/core/change, desc: "gate, ledger and store know nothing of files; the default rules do"}
        below-gate:
          list-mode: lax
          files: ["${base-path}/core/{ledger,store}/**"]
          deny:
            - {pkg: delta/core/gate, desc: *order}
        store:
          list-mode: lax
          files: ["${base-path}/core/store/**"]
          allow: [delta/core/store, delta/core/text, delta/core/place, delta/core/change/treetest]
          deny:
            - {pkg: delta/core, desc: "store only opens and migrates; each feature owns its SQL"}

        llm:
          list-mode: lax
          files: ["${base-path}/core/llm/**"]
          allow: [delta/core/llm, delta/core/store, delta/core/event, delta/core/text, delta/core/place, delta/core/change/treetest]
          deny: &services
            - {pkg: delta/core, desc: "llm, event, inbox and schedule import at most store and event"}
        event:
          list-mode: lax
          files: ["${base-path}/core/event/**"]
          allow: [delta/core/store, delta/core/event, delta/core/text, delta/core/place, delta/core/change/treetest]
          deny: *services
        inbox:
          list-mode: lax
          files: ["${base-path}/core/inbox/**"]
          allow: [delta/core/inbox, delta/core/store, delta/core/event, delta/core/text, delta/core/place, delta/core/change/treetest]
          deny: *services
        schedule:
          list-mode: lax
          files: ["${base-path}/core/schedule/**"]
          allow: [delta/core/schedule, delta/core/store, delta/core/event, delta/core/text, delta/core/place, delta/core/change/treetest]
          deny: *services

        not-memory:
          list-mode: lax
          files: ["${base-path}/{ghost,core}/**", "!${base-path}/core/memory/**"]
          deny:
            - {pkg: delta/core/memory, desc: &feature "neither agent nor another feature imports a feature; app/tools adapts them"}
        not-companion:
          list-mode: lax
          files: ["${base-path}/{ghost,core}/**", "!${base-path}/core/companion/**"]
          deny:
            - {pkg: delta/core/companion, desc: *feature}
        not-mcp:
          list-mode: lax
          files: ["${base-path}/{ghost,core}/**", "!${base-path}/core/mcp/**"]
          deny:
            - {pkg: delta/core/mcp, desc: *feature}

        text:
          list-mode: lax
          files: ["${base-path}/core/text/**"]
          allow: [delta/core/text]
          deny:
            - {pkg: delta/, desc: "text is a leaf, so that anything in core or app may import it"}
        place:
          list-mode: lax
          files: ["${base-path}/core/place/**"]
          allow: [delta/core/place, delta/core/text, delta/core/change/treetest]
          deny:
            - {pkg: delta/, desc: "place is a leaf that imports only text"}

        fyne:
          list-mode: lax
          files: ["$all", "!${base-path}/{ui/desktop,cmd/delta-desktop}/**"]
          deny:
            - {pkg: fyne.io/, desc: "only the desktop face needs cgo and a display"}
            - {pkg: delta/ui/desktop, desc: "only the desktop face needs cgo and a display"}
        hotkey-library:
          list-mode: lax
          files: ["$all", "!${base-path}/ui/desktop/hotkey/*.go"]
          deny:
            - {pkg: golang.design/x/hotkey, desc: "it panics in init with no display; use ui/desktop/hotkey"}
        hotkey-package:
          list-mode: lax
          files: ["$all", "!${base-path}/cmd/delta-desktop/**"]
          deny:
            - {pkg: delta/ui/desktop/hotkey$, desc: "it needs a display at init, so only delta-desktop links it"}
        test-helpers:
          list-mode: lax
          files: ["$all", "!$test", "!${base-path}/cmd/e2e/**"]
          deny:
            - {pkg: delta/core/llm/llmtest, desc: "a scripted model is for tests and never ships"}
            - {pkg: delta/core/change/treetest, desc: "test helpers never ship"}
            - {pkg: delta/core/capability/sample, desc: "test helpers never ship"}
            - {pkg: delta/core/sandbox/sandboxtest, desc: "test helpers never ship"}
            - {pkg: delta/cmd/e2e, desc: "test helpers never ship"}
