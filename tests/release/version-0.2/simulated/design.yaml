format: 1
entry: lead
agents:
  - { name: lead, tools: [read_file] }
  - { name: coder, tools: [shell, query] }
  - { name: scout, tools: [fetch, mail] }
chats:
  - { name: team, members: [lead, coder, scout], order: selected, transitions: { coder: [lead], scout: [lead] } }
controls:
  - { kind: argument, tool: [read_file], arg: path, under: [/app], notPaths: ["**/.env"], beneath: true }
  - { kind: argument, tool: fetch, arg: url, hosts: ["*.example.test"] }
  - { kind: argument, tool: shell, arg: line, commands: [git status] }
  - { kind: argument, tool: query, arg: sql, statements: [select], tables: [orders] }
  - { kind: argument, tool: mail, arg: to, domains: [example.test], noneOf: [all@example.test] }
  - { kind: flow, tool: fetch, from: read_file, reach: agent }
