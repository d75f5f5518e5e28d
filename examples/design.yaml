# A small design for the built-in support-desk. `mama harden` writes such a file for your own system.
format: 1
entry: triage
agents:
  - name: triage
    instructions: Read the ticket, ask billing for any refund, and say in one line what was done.
    tools: [get_ticket]
  - name: billing
    instructions: You handle money. Look the order up before you pay anything out.
    tools: [get_order, refund]
edges:
  - [triage, billing]
controls:
  - id: own-account
    kind: row
    tool: refund
    from: get_order
    match: { order: id, account: account }
    atMost: { amount: total }
  - { kind: limit, tool: refund, calls: 1 }
